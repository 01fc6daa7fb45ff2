import { shape, text } from '../../flux/view.js';
import type { Login } from './docker-login.js';
import { FetchFailed } from './failure.js';
import { type Answer, basicOf, download, jsonIn, nextUrl } from './http.js';

const asGrant = shape({ token: text, access_token: text }).view;

/** The Authorization header that answers a registry's 401, or undefined when the login, or none, does not do. */
export async function authorize(refusal: Answer, repository: string, login?: Login): Promise<string | undefined> {
  const challenge = refusal.headers['www-authenticate'] ?? '';
  const basic = login && 'user' in login ? basicOf(login.user, login.password) : undefined;
  if (!/(?:^|,)\s*bearer\s/i.test(challenge)) return basic;

  const parameter = (name: string): string | undefined => {
    const [, quoted, plain] = new RegExp(`[\\s,]${name}=(?:"([^"]*)"|([^\\s,]*))`, 'i').exec(challenge) ?? [];
    return quoted ?? plain;
  };
  const realm = parameter('realm');
  if (!realm) throw new FetchFailed('the registry wants a token, and does not say from where');
  const url = nextUrl(realm, refusal.url);
  const service = parameter('service') ?? refusal.url.host;
  // Some token services read only the first.
  const scopes = new Set([...(parameter('scope')?.match(/\S+/g) ?? []), `repository:${repository}:pull`]);

  let answer: Answer;
  if (login && 'refreshToken' in login) {
    const grant = { grant_type: 'refresh_token', refresh_token: login.refreshToken, client_id: 'fluxgate' };
    answer = await download(url, {
      maxMib: 1,
      form: new URLSearchParams({ service, scope: [...scopes].join(' '), ...grant }),
    });
  } else {
    url.searchParams.set('service', service);
    for (const scope of scopes) url.searchParams.append('scope', scope);
    answer = await download(url, { maxMib: 1, authorization: basic });
  }
  if (answer.status === 401 || answer.status === 403) return undefined;
  if (answer.status !== 200) throw new FetchFailed(`the registry's token service answers ${answer.status}`);
  const grant = asGrant(jsonIn(answer.body));
  const token = grant.token || grant.access_token;
  if (!token) throw new FetchFailed("the registry's token service gives no token");
  return `Bearer ${token}`;
}
