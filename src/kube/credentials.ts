import type { OutgoingHttpHeaders } from 'node:http';
import { isSet } from '../flux/view.js';
import { listAt } from '../syntax/json.js';
import type { UserEntry } from './context.js';
import { pemOf, readIfPossible } from './files.js';

export interface Credentials {
  readonly authorization?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** What a kubeconfig's user has without running a plugin. */
export function credentialsOf(user: UserEntry): Credentials {
  const cert = pemOf(user, 'client-certificate');
  const key = pemOf(user, 'client-key');
  if (cert && !key) throw new Error('client-certificate needs a client-key');
  return { authorization: authorizationOf(user), cert, key: cert && key };
}

function authorizationOf(user: UserEntry): string | undefined {
  const { tokenFile = '', username, password = '', 'auth-provider': provider } = user;
  const token = readIfPossible(tokenFile).trim() || user.token;
  if (tokenFile && !token) throw new Error(`the tokenFile ${tokenFile} is empty or cannot be read`);
  if (token && username) throw new Error('a token and a username are both set; remove one');
  if (token) return `Bearer ${token}`;
  if (username) return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

  if (!isSet(provider)) return undefined;
  const idToken = provider.name === 'oidc' && provider.config['id-token'];
  if (!idToken) throw new Error('the only auth-provider that works is oidc, with an id-token; use an exec plugin');
  return `Bearer ${idToken}`;
}

/** The headers that a kubeconfig user's `as` keys stand for. */
export function impersonationOf(user: UserEntry): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {};
  const add = (name: string, values: readonly unknown[]): void => {
    const texts = values.filter((value) => typeof value === 'string').filter(Boolean);
    // Node writes a header's characters as single bytes, and the API server reads UTF-8.
    if (texts.length > 0) headers[`impersonate-${name}`] = texts.map((text) => Buffer.from(text).toString('latin1'));
  };
  add('user', [user.as]);
  add('uid', [user['as-uid']]);
  add('group', user['as-groups']);
  const extra = user['as-user-extra'] ?? {};
  for (const key of Object.keys(extra)) add(`extra-${encodeURIComponent(key)}`, listAt(extra, key));
  if (!user.as && Object.keys(headers).length > 0) throw new Error('as-uid, as-groups and as-user-extra need `as`');
  return headers;
}
