import { expect, test } from 'vitest';
import { kustomization, reporterFor, SCALE, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-target-namespace-too-early');
const having = (spec, target) => kustomization({ ...spec, patches: [{ patch: SCALE, target }] });

test.each([
  [
    'the target namespace',
    having({ targetNamespace: 'a' }, { namespace: 'a' }),
    /^warn: patches run before targetNamespace/,
  ],
  [
    'a merge patch that names it',
    kustomization({ targetNamespace: 'a', patches: [{ patch: `${WEB_HEADER}  namespace: a` }] }),
    /^warn: /,
  ],
  ['a prefixed name', having({ namePrefix: 'dev-' }, { name: 'dev-web' }), /^warn: patches run before namePrefix/],
  ['a suffixed name', having({ nameSuffix: '-dev' }, { name: 'web-dev' }), /^warn: /],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['another namespace', having({ targetNamespace: 'a' }, { namespace: 'b' })],
  [
    'default, which manifests without a namespace match',
    having({ targetNamespace: 'default' }, { namespace: 'default' }),
  ],
  ['the original name', having({ namePrefix: 'dev-' }, { name: 'web' })],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
