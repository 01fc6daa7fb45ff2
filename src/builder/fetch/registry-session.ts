import type { Tools } from '../tools.js';
import { dockerLogin } from './docker-login.js';
import { FetchFailed, NotFound } from './failure.js';
import { type Answer, download, type HttpOptions, Unreachable } from './http.js';
import type { OciAddress } from './oci-address.js';
import { authorize } from './registry-auth.js';

// Flux's client takes plain HTTP from these without being told.
const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;

/** Requests about one repository of a registry. It finds the scheme and logs in when it is asked to. */
export class RegistrySession {
  private origin: string;
  private authorization: string | undefined;
  private hasLogin = false;
  private mayFallBack: boolean;

  constructor(
    private readonly address: OciAddress,
    private readonly tools: Tools,
    insecure: boolean,
  ) {
    this.origin = `https://${address.host}`;
    this.mayFallBack = insecure || LOOPBACK.test(address.host);
  }

  /** `path` goes on from the repository's, as in `tags/list`. */
  async ask(path: string, options: HttpOptions): Promise<Answer> {
    const answer = await this.send(path, options);
    // Where a redirect has led, the login must not follow.
    if (answer.status !== 401 || answer.url.origin !== new URL(this.origin).origin) return answer;
    const login = await dockerLogin(this.address.host, this.tools);
    this.hasLogin = login !== undefined;
    this.authorization = await authorize(answer, this.address.repository, login);
    return this.authorization ? this.send(path, options) : answer;
  }

  /** The same, but it rejects unless the answer is 200. */
  async get(path: string, options: HttpOptions): Promise<Answer> {
    const { host, repository } = this.address;
    const answer = await this.ask(path, options);
    if (answer.status === 200) return answer;
    if (answer.status === 404) throw new NotFound(`the registry has no ${repository}/${path}`);
    if (answer.status !== 401 && answer.status !== 403) throw new FetchFailed(`the registry answers ${answer.status}`);
    const reason = this.hasLogin ? "refused the login in Docker's config" : 'wants a login';
    throw new FetchFailed(`the registry ${reason} (docker login ${host})`);
  }

  // TLS comes first even where HTTP is allowed, so that `insecure` in a pull request cannot bare a login.
  private async send(path: string, options: HttpOptions): Promise<Answer> {
    const url = new URL(`/v2/${this.address.repository}/${path}`, this.origin);
    const mayFallBack = this.mayFallBack && url.protocol === 'https:';
    try {
      const answer = await download(url, { ...options, authorization: this.authorization });
      this.mayFallBack = false;
      return answer;
    } catch (error) {
      if (!(error instanceof Unreachable) || !mayFallBack) throw error;
      this.origin = `http://${this.address.host}`;
      return this.send(path, options).catch((plain: Error) => {
        // Either may be the one that explains it, such as a certificate that is not trusted.
        if (plain instanceof FetchFailed && plain.message !== error.message)
          plain.message += ` (with TLS, ${error.message})`;
        throw plain;
      });
    }
  }
}
