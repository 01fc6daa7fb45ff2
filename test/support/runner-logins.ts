import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { folderWith } from './check.js';
import { helmRepository, releaseOf } from './charts.js';
import { applying } from './repository.js';

const SECRET = 'runner-secret';
const BASIC = btoa(`runner:${SECRET}`);

/** A server that asks everyone for a login, and records the path and the login of each request. */
export async function startRecorder() {
  const requests = [];
  const server = createServer(({ url, headers, rawHeaders }, response) => {
    const sent = `${url} ${rawHeaders.join(' ')}`;
    requests.push({ url, hasLogin: 'authorization' in headers || sent.includes(SECRET) });
    response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const waysOf = (some) => [...new Set(some.map(({ url }) => /way-(\w+)/.exec(url)[1]))].sort();
  return {
    host: `127.0.0.1:${server.address().port}`,
    /** The ways of fetching that have arrived since the last call, and those that brought a login. */
    take() {
      const taken = requests.splice(0);
      return { asked: waysOf(taken), withLogin: waysOf(taken.filter(({ hasLogin }) => hasLogin)) };
    },
  };
}

export const WAYS = ['base', 'chart', 'git', 'index', 'oci'];

export const sourceOf = (kind, name, spec) => ({
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind,
  metadata: { name, namespace: 'flux-system' },
  spec: { interval: '1m', ...spec },
});

/** Files that fetch from `host` in each of WAYS. */
export function fetchingFrom(host) {
  const applied = (kind, name, spec) => [
    sourceOf(kind, name, spec),
    applying(name, './', { sourceRef: { kind, name } }),
  ];
  const released = (name, spec) => [
    helmRepository(spec, name),
    releaseOf(
      { chart: { spec: { chart: 'app', version: '1.0.0', sourceRef: { kind: 'HelmRepository', name } } } },
      name,
    ),
  ];
  return {
    'clusters/prod/fetched.yaml': [
      ...applied('GitRepository', 'git', { url: `http://${host}/way-git`, ref: { branch: 'main' } }),
      ...applied('OCIRepository', 'oci', { url: `oci://${host}/way-oci`, insecure: true }),
      ...released('index', { url: `http://${host}/way-index` }),
      ...released('chart', { url: `oci://${host}/way-chart`, type: 'oci', insecure: true }),
      applying('base', './remote'),
    ],
    'remote/kustomization.yaml': `resources: ['http://${host}/team/way-base.git//app?ref=main']\n`,
  };
}

/** The places in which a runner keeps a login for `host`: files below HOME, variables, and the ways that each serves. */
export function loginsFor(host) {
  const docker = JSON.stringify({ auths: { [host]: { auth: BASIC } } });
  const helper = `!f() { echo username=runner; echo password=$CI_TOKEN; }; f`;
  const header = `[http]\nextraheader = Authorization: Basic ${BASIC}\n`;
  const git = ['base', 'git'];
  const registry = ['chart', 'oci'];
  return {
    "Docker's config": { ways: registry, files: { '.docker/config.json': docker } },
    "Helm's registry config": { ways: registry, files: { '.config/helm/registry/config.json': docker } },
    "Docker's credential helper": {
      ways: registry,
      files: {
        'docker/config.json': '{"credsStore": "test"}',
        'bin/docker-credential-test': `#!/bin/sh\necho '{"Username": "runner", "Secret": "${SECRET}"}'\n`,
      },
      env: (home) => ({ DOCKER_CONFIG: join(home, 'docker') }),
    },
    "Helm's repositories": {
      ways: ['index'],
      files: {
        '.config/helm/repositories.yaml': `repositories: [{url: "http://${host}/way-index", username: runner, password: ${SECRET}}]`,
      },
    },
    "git's credential helper, and a token": {
      ways: git,
      files: { '.gitconfig': `[credential]\nhelper = "${helper}"\n` },
      env: () => ({ CI_TOKEN: SECRET }),
    },
    "a header in git's XDG config": {
      ways: git,
      files: { '.config/git/config': header },
      env: (home) => ({ XDG_CONFIG_HOME: join(home, '.config') }),
    },
    "a header in git's system config": {
      ways: git,
      files: { system: header },
      env: (home) => ({ GIT_CONFIG_SYSTEM: join(home, 'system') }),
    },
    "a URL's replacement, in variables that FLUXGATE_TOOL_ENV names": {
      ways: git,
      env: () => ({
        FLUXGATE_TOOL_ENV: 'GIT_CONFIG_COUNT,GIT_CONFIG_KEY_0,GIT_CONFIG_VALUE_0',
        GIT_CONFIG_COUNT: '1',
        GIT_CONFIG_KEY_0: `url.http://runner:${SECRET}@${host}/.insteadOf`,
        GIT_CONFIG_VALUE_0: `http://${host}/`,
      }),
    },
    netrc: { ways: git, files: { '.netrc': `machine 127.0.0.1 login runner password ${SECRET}\n` } },
  };
}

/** The whole environment of a runner that has these logins. Programs among the files are in `bin`. */
export function runnerWith(...logins) {
  const files = Object.assign({}, ...logins.map((login) => login.files));
  const home = folderWith(files);
  for (const name of Object.keys(files)) if (name.startsWith('bin/')) chmodSync(join(home, name), 0o755);
  const PATH = [join(home, 'bin'), process.env.PATH].join(delimiter);
  return Object.assign({ HOME: home, PATH }, ...logins.map((login) => login.env?.(home)));
}
