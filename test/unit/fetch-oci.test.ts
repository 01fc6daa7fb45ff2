import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { unpackArchive } from '../../src/builder/fetch/archive.js';
import { dockerLogin } from '../../src/builder/fetch/docker-login.js';
import { DownloadCache } from '../../src/builder/fetch/download-cache.js';
import { fetchSource } from '../../src/builder/fetch/fetch-source.js';
import { nextUrl } from '../../src/builder/fetch/http.js';
import { parseOciAddress } from '../../src/builder/fetch/oci-address.js';
import { CannotCheck } from '../../src/builder/stop.js';
import { Tools } from '../../src/builder/tools.js';
import { scratchDir } from '../support/processes.js';

const tools = new Tools(60_000);
const BASIC = `Basic ${btoa('reader:hunter2')}`;
let home, registry, stored, servers;

function tarOf(entries) {
  const blocks = entries.flatMap(({ content = '', ...fields }) => {
    const header = new Header({ type: 'File', mode: 0o644, size: content.length, ...fields });
    header.encode();
    return [header.block, Buffer.from(content.padEnd(Math.ceil(content.length / 512) * 512, '\0'))];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

function store(kind, bytes, tag) {
  const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  for (const name of [digest, tag]) stored.set(`/v2/app/${kind}/${name}`, bytes);
  return digest;
}
const layerOf = (content, mediaType) => ({
  mediaType,
  digest: store('blobs', gzipSync(tarOf([{ path: 'which', content }]))),
});
const publish = (tag, manifest = { layers: [layerOf(tag)] }) => store('manifests', JSON.stringify(manifest), tag);

/** Serves what is stored, unless `intercept` answers first. */
async function serve(host = '127.0.0.1') {
  const mock = { requests: [], connections: 0, intercept: () => {} };
  const server = createServer(async (request, response) => {
    mock.requests.push(request);
    await mock.intercept(request, response, new URL(request.url, mock.origin));
    if (response.headersSent) return;
    response.writeHead(stored.has(request.url) ? 200 : 404).end(stored.get(request.url));
  }).listen(0, host);
  server.on('connection', () => mock.connections++);
  await once(server, 'listening');
  servers.push(server);
  const address = `${host}:${server.address().port}`;
  return Object.assign(mock, { address, origin: `http://${address}` });
}

beforeEach(async () => {
  home = scratchDir();
  vi.stubEnv('DOCKER_CONFIG', home.path);
  stored = new Map();
  servers = [];
  registry = await serve();
  publish('latest');
});
afterEach(() => {
  vi.unstubAllEnvs();
  for (const server of servers) server.close().closeAllConnections();
  home.remove();
});
afterAll(() => tools.close());

const fetchOci = (spec, { offline = false } = {}) =>
  fetchSource(
    {
      kind: 'OCIRepository',
      metadata: { namespace: 'team', name: 'app' },
      spec: { url: `oci://${registry.address}/app`, ...spec },
    },
    { tools, cacheDir: join(home.path, 'cache'), offline },
  );
const which = async (...args) => (await fetchOci(...args)).regular.get('which').read().toString();
async function failure(...args) {
  const error = await fetchOci(...args).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CannotCheck);
  expect(error.message).toMatch(/; pass --source OCIRepository\/team\/app=DIR$/);
  expect(error.message).not.toContain('hunter2');
  return error.message;
}

describe('references', () => {
  test('a digest wins over a range, and that over a tag; tags come in pages', async () => {
    const digest = publish('1.0.0');
    for (const tag of ['1.1.0', '1.2.0-rc.1', '1.2.0-test.1']) publish(tag);
    stored.set('/v2/app/tags/list?last=x', JSON.stringify({ tags: ['1.1.0', '1.2.0-rc.1', '1.2.0-test.1', '1.9'] }));
    registry.intercept = (request, response) => {
      if (!request.url.endsWith('list?n=1000')) return;
      response.writeHead(200, { link: '</v2/app/tags/list?last=x>; rel="next"' }).end('{"tags":["1.0.0","latest"]}');
    };
    expect(await which({})).toBe('latest');
    expect(await which({ ref: { tag: '1.0.0' } })).toBe('1.0.0');
    expect(await which({ ref: { tag: '1.0.0', semver: '1.x' } })).toBe('1.1.0');
    expect(await which({ ref: { semver: '>=1.0.0-0', semverFilter: '-rc' } })).toBe('1.2.0-rc.1');
    expect(await which({ ref: { digest, semver: '1.x' } })).toBe('1.0.0');
  });

  test('the layer is chosen by its type, and the image of an index by its platform', async () => {
    const amd64 = publish('two', { layers: [layerOf('first', 'a'), layerOf('second', 'b')] });
    const arm64 = { digest: publish('arm'), platform: { os: 'linux', architecture: 'arm64' } };
    publish('latest', { manifests: [arm64, { digest: amd64 }] });
    expect(await which({})).toBe('first');
    expect(await which({ layerSelector: { mediaType: 'b' } })).toBe('second');
    expect(await failure({ layerSelector: { mediaType: 'c' } })).toContain('latest has no layer of the type c');
  });

  test.each([
    [{ ref: { tag: 'nope' } }, 'the registry has no app/manifests/nope'],
    [{ ref: { tag: '../x' } }, 'is neither a tag nor a digest'],
    [{ ref: { digest: 'sha256:12' } }, 'is no digest'],
    [{ ref: { semver: '*', semverFilter: '(' } }, 'semverFilter is no regular expression'],
    [{ url: 'oci://127.0.0.1:1/app:v1' }, 'not of the form oci://HOST/REPOSITORY'],
    [{ url: 'oci://reader:hunter2@127.0.0.1:1/app' }, 'not of the form oci://HOST/REPOSITORY'],
  ])('%j cannot be checked', async (spec, reason) => {
    expect(await failure(spec)).toContain(reason);
  });

  test.each(['oci://app', 'oci://docker.io/app'])("%s is in Docker Hub's library", (url) => {
    expect(parseOciAddress(url)).toEqual({ host: 'index.docker.io', repository: 'library/app' });
  });
});

describe('transport', () => {
  test.each(['blobs', 'manifests'])(
    'one of the %s with other content than its digest says is refused',
    async (kind) => {
      const digest = publish('latest');
      registry.intercept = (request, response) => request.url.includes(kind) && response.end('{}');
      expect(await failure({ ref: { digest } })).toContain('has another digest');
    },
  );

  test('429 and 5xx are tried again, but not for ever', async () => {
    const statuses = [429, 503, 500];
    registry.intercept = (_, response) =>
      statuses[0] && response.writeHead(statuses.shift(), { 'retry-after': 0 }).end();
    expect(await which({})).toBe('latest');
    statuses.push(502, 502, 502, 502, 502);
    expect(await failure({ ref: { tag: 'new' } })).toContain('the registry answers 502');
    expect(statuses).toEqual([502]);
  });

  test('an answer that is too large, cut short or a loop is a reason', async () => {
    registry.intercept = (_, response) => response.end(Buffer.alloc(5 * 2 ** 20));
    expect(await failure({})).toContain('the answer is over 4 MiB');
    registry.intercept = (_, response) =>
      response.writeHead(200, { 'content-length': 9 }).write('{', () => response.destroy());
    expect(await failure({})).toContain('other side closed');
    registry.intercept = (request, response) => response.writeHead(302, { location: request.url }).end();
    expect(await failure({})).toContain('redirects in a loop');
  });

  // Only Linux has this second loopback address by itself.
  test.runIf(process.platform === 'linux')('plain HTTP needs `insecure`', async () => {
    registry = await serve('127.0.0.2');
    expect(await failure({})).toContain(`cannot reach ${registry.address}`);
    expect(registry.requests).toEqual([]);
    expect(await which({ insecure: true })).toBe('latest');
  });

  test('what began with TLS is not led away from it', () => {
    expect(() => nextUrl('http://127.0.0.1/token', new URL('https://127.0.0.1/v2/'))).toThrow('not https');
  });
});

describe('logins', () => {
  const configure = (config) => writeFileSync(join(home.path, 'config.json'), JSON.stringify(config));
  const logIn = (entry) => configure({ auths: { [registry.address]: entry } });
  const wantBasic = (request, response) =>
    request.headers.authorization !== BASIC && response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end();

  function wantToken(isGranted) {
    registry.intercept = async (request, response, url) => {
      if (url.pathname === '/token') {
        const asked = new URLSearchParams(url.search || (await text(request)));
        const isRight = asked.get('scope') === 'repository:app:pull' && asked.get('service') === 'mock';
        response.writeHead(isRight && isGranted(request, asked) ? 200 : 401).end('{"access_token":"granted"}');
      } else if (request.headers.authorization !== 'Bearer granted') {
        response.writeHead(401, { 'www-authenticate': `Bearer realm="${url.origin}/token",service="mock"` }).end();
      }
    };
  }

  test('a public registry gives a token to anyone, once, even when the helper is missing', async () => {
    configure({ credsStore: 'not-installed' });
    wantToken(() => true);
    expect(await which({})).toBe('latest');
    expect(registry.requests.filter(({ url }) => url.startsWith('/token'))).toHaveLength(1);
  });

  test.each(['a token', 'a password'])("a registry that wants %s gets the login from Docker's config", async (kind) => {
    if (kind === 'a token') wantToken((request) => request.headers.authorization === BASIC);
    else registry.intercept = wantBasic;
    configure({ auths: { 'another.example': { auth: btoa('reader:hunter2') } } });
    expect(await failure({})).toContain(`wants a login (docker login ${registry.address})`);
    logIn({ auth: btoa('writer:hunter2') });
    expect(await failure({})).toContain("refused the login in Docker's config");
    configure({ auths: { [`https://${registry.address}/v2/`]: { auth: btoa('reader:hunter2') } } });
    expect(await which({})).toBe('latest');
  });

  test.each([{}, { identitytoken: 'hunter2' }])(
    'with %j, the scope of the challenge is asked for first',
    async (entry) => {
      logIn(entry);
      let scopes;
      registry.intercept = async (request, response, url) => {
        if (url.pathname === '/token') {
          scopes = new URLSearchParams(url.search || (await text(request))).getAll('scope').join(' ');
          response.end('{"token":"granted"}');
        } else if (!request.headers.authorization) {
          const challenge = `Bearer realm="${url.origin}/token",scope="repository:mirror/app:pull,list aws"`;
          response.writeHead(401, { 'www-authenticate': challenge }).end();
        }
      };
      await which({});
      expect(scopes).toBe('repository:mirror/app:pull,list aws repository:app:pull');
    },
  );

  test.each(['https://index.docker.io/v1/', 'docker.io', 'registry-1.docker.io'])(
    "Docker Hub's login under %s serves each of its hosts, and no other",
    async (key) => {
      vi.stubEnv('HELM_CONFIG_HOME', home.path);
      configure({ auths: { [key]: { auth: btoa('reader:hunter2') } } });
      const userAt = async (host) => (await dockerLogin(host, tools))?.user;
      const users = await Promise.all(['index.docker.io', 'registry-1.docker.io', 'docker.io.example'].map(userAt));
      expect(users).toEqual(['reader', 'reader', undefined]);
    },
  );

  test('an identity token is exchanged', async () => {
    wantToken((_, asked) => asked.get('refresh_token') === 'hunter2');
    logIn({ identitytoken: 'hunter2' });
    expect(await which({})).toBe('latest');
  });

  test('a credential helper is asked about the registry', async () => {
    const script = `#!/bin/sh\n[ "$1 $(cat)" = "get ${registry.address}" ] && echo '{"Username":"reader","Secret":"hunter2"}'\n`;
    writeFileSync(join(home.path, 'docker-credential-mock'), script, { mode: 0o755 });
    vi.stubEnv('PATH', `${home.path}:${process.env.PATH}`);
    configure({ credsStore: 'other', credHelpers: { [registry.address]: 'mock' } });
    registry.intercept = wantBasic;
    expect(await which({})).toBe('latest');
  });

  test('a broken config is named and not quoted', async () => {
    writeFileSync(join(home.path, 'config.json'), 'hunter2');
    registry.intercept = wantBasic;
    expect(await failure({})).toContain('config.json cannot be read as JSON');
  });

  test('the login does not follow a redirect, even when it is asked for there', async () => {
    const storage = await serve();
    logIn({ username: 'reader', password: 'hunter2' });
    registry.intercept = (request, response) =>
      wantBasic(request, response) ||
      (request.url.includes('blobs') && response.writeHead(307, { location: storage.origin + request.url }).end());
    storage.intercept = (_, response) =>
      response.writeHead(401, { 'www-authenticate': `Bearer realm="${storage.origin}/token"` }).end();
    await failure({});
    storage.intercept = () => {};
    expect(await which({})).toBe('latest');
    expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  });
});

describe('the cache', () => {
  test('a tag that was seen before is asked about with HEAD, which is no pull', async () => {
    let digest = publish('latest');
    registry.intercept = (_, response) => response.setHeader('docker-content-digest', digest);
    await which({});
    registry.requests.length = 0;
    await which({});
    expect(registry.requests.map(({ method, url }) => `${method} ${url}`)).toEqual(['HEAD /v2/app/manifests/latest']);
    digest = publish('latest', { layers: [layerOf('moved')] });
    expect(await which({})).toBe('moved');
  });

  test.each([200, 405])(
    'where HEAD gives %i and no digest, the manifest is fetched, and the layer once',
    async (status) => {
      registry.intercept = ({ method }, response) => method === 'HEAD' && response.writeHead(status).end();
      await which({});
      registry.requests.length = 0;
      await which({});
      expect(registry.requests.map(({ url }) => url)).toEqual(Array(2).fill('/v2/app/manifests/latest'));
      publish('latest', { layers: [layerOf('moved')] });
      expect(await which({})).toBe('moved');
    },
  );

  test('offline, only a digest that is in the cache is used', async () => {
    await which({});
    registry.connections = 0;
    const offline = { offline: true };
    expect(await which({ ref: { digest: publish('latest') } }, offline)).toBe('latest');
    expect(await failure({ ref: { digest: publish('new') } }, offline)).toContain('the cache lacks it');
    expect(await failure({}, offline)).toContain('--offline is set, and it is not pinned');
    expect(await failure({ ref: { semver: '*' } }, offline)).toContain('--offline is set, and it is not pinned');
    expect(registry.connections).toBe(0);
  });

  test('it keeps to its size', () => {
    const cache = new DownloadCache(home.path, 5000);
    for (let index = 0; index < 10; index++) cache.set(`${index}`, Buffer.alloc(1000));
    const folder = join(home.path, 'downloads/results');
    expect(readdirSync(folder).map((name) => statSync(join(folder, name)).size)).toEqual([1364, 1364, 1364]);
  });
});

describe('archives', () => {
  const unpack = (...entries) => unpackArchive(gzipSync(tarOf(entries)));

  test('paths are cleaned, and links are listed and not followed', async () => {
    const { files, links } = await unpack(
      { path: './', type: 'Directory' },
      { path: './a//b.yaml', content: 'b' },
      { path: 'empty' },
      { path: 'link', type: 'SymbolicLink', linkpath: '../outside' },
    );
    expect([...files].map(String)).toEqual(['a/b.yaml,b', 'empty,']);
    expect([...links]).toEqual(['link']);
  });

  test.each(['../a', 'a/../../b', '/a', 'a\\b', '..'])('the path %s is refused', async (path) => {
    await expect(unpack({ path })).rejects.toThrow('leads out of its folder');
  });

  test('what is no archive of a folder, or unpacks to too much, is refused', async () => {
    const whole = tarOf([{ path: 'a', content: 'a'.repeat(2000) }]);
    await expect(unpack({ path: 'a' }, { path: 'a/b' })).rejects.toThrow('both as a file and as a folder');
    await expect(unpackArchive(whole)).rejects.toThrow('no .tar.gz');
    await expect(unpackArchive(gzipSync(gzipSync(whole)))).rejects.toThrow('no .tar.gz');
    await expect(unpackArchive(gzipSync(whole.subarray(0, 1024)))).rejects.toThrow('damaged');
    await expect(unpackArchive(gzipSync('kind: ConfigMap'))).rejects.toThrow('damaged');
    const mebibyte = gzipSync(Buffer.alloc(2 ** 20));
    await expect(unpackArchive(Buffer.concat(Array(257).fill(mebibyte)))).rejects.toThrow('over 256 MiB');
  });
});
