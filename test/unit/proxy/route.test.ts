import { expect, test } from 'vitest';
import { routeOf } from '../../../src/proxy/route.js';

const RELEASES = '/apis/helm.toolkit.fluxcd.io/v2/namespaces/shop/helmreleases';

test.each([
  `${RELEASES}/a`,
  `${RELEASES}/a/`,
  `/${RELEASES}//a?dryRun=All`,
  `${RELEASES}/./%61`,
  `${RELEASES.replace('helmreleases', '%68elmreleases').replace('v2/', 'v2%2F')}/a`,
])('%s is reviewed under its plain spelling', (url) => {
  expect(routeOf('PATCH', url)).toMatchObject({ kind: 'HelmRelease', namespace: 'shop', path: `${RELEASES}/a` });
});

test("the group tells Flux 1's kind, and the plural tells a kind whatever the names", () => {
  expect(routeOf('POST', '/apis/helm.fluxcd.io/v1/namespaces/a/helmreleases').kind).toBe('Flux1HelmRelease');
  expect(routeOf('PUT', '/apis/source.toolkit.fluxcd.io/v1/namespaces/helmcharts/gitrepositories/status').kind).toBe(
    'GitRepository',
  );
});

test.each([
  ['GET', `${RELEASES}/a`],
  ['DELETE', `${RELEASES}/a`],
  ['PATCH', `${RELEASES}/a/status`],
  ['POST', '/apis/source.toolkit.fluxcd.io/v1/namespaces/helmcharts/externalartifacts'],
  ['POST', '/api/v1/namespaces/shop/configmaps'],
])('%s %s passes through', (method, url) => {
  expect(routeOf(method, url)).toBeUndefined();
});

test.each([
  ['PATCH', `${RELEASES}/a//status`],
  ['POST', `${RELEASES}//a`],
  ['PUT', `/api/%2e%2e${RELEASES}/a`],
  ['POST', `${RELEASES}#a`],
  ['PUT', `${RELEASES}/%zz`],
  ['POST', `https://127.0.0.1${RELEASES}`],
])('%s %s is refused', (method, url) => {
  expect(() => routeOf(method, url)).toThrow(expect.objectContaining({ code: 400 }));
});
