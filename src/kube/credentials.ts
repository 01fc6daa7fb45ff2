import type { OutgoingHttpHeaders } from 'node:http';
import { type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';
import { pemOf, readIfPossible } from './files.js';

export interface Credentials {
  readonly authorization?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** What a kubeconfig's user has without running a plugin. */
export function credentialsOf(user: JsonObject): Credentials {
  const cert = pemOf(user, 'client-certificate');
  const key = pemOf(user, 'client-key');
  if (cert && !key) throw new Error('client-certificate needs a client-key');
  return { authorization: authorizationOf(user), cert, key: cert && key };
}

function authorizationOf(user: JsonObject): string | undefined {
  const tokenFile = stringAt(user, 'tokenFile');
  const token = readIfPossible(tokenFile ?? '').trim() || stringAt(user, 'token');
  const login = `${stringAt(user, 'username') ?? ''}:${stringAt(user, 'password') ?? ''}`;
  if (tokenFile && !token) throw new Error(`the tokenFile ${tokenFile} is empty or cannot be read`);
  if (token && user.username) throw new Error('a token and a username are both set; remove one');
  if (token) return `Bearer ${token}`;
  if (user.username) return `Basic ${Buffer.from(login).toString('base64')}`;

  const provider = objectAt(user, 'auth-provider');
  if (!provider) return undefined;
  const idToken = provider.name === 'oidc' && stringAt(provider, 'config', 'id-token');
  if (!idToken) throw new Error('the only auth-provider that works is oidc, with an id-token; use an exec plugin');
  return `Bearer ${idToken}`;
}

/** The headers that a kubeconfig user's `as` keys stand for. */
export function impersonationOf(user: JsonObject): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {};
  const add = (name: string, values: readonly unknown[]): void => {
    const texts = values.filter((value) => typeof value === 'string').filter(Boolean);
    // Node writes a header's characters as single bytes, and the API server reads UTF-8.
    if (texts.length > 0) headers[`impersonate-${name}`] = texts.map((text) => Buffer.from(text).toString('latin1'));
  };
  add('user', [user.as]);
  add('uid', [user['as-uid']]);
  add('group', listAt(user, 'as-groups'));
  for (const key of Object.keys(objectAt(user, 'as-user-extra') ?? {})) {
    add(`extra-${encodeURIComponent(key)}`, listAt(user, 'as-user-extra', key));
  }
  if (!user.as && Object.keys(headers).length > 0) throw new Error('as-uid, as-groups and as-user-extra need `as`');
  return headers;
}
