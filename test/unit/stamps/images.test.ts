import { describe, expect, test } from 'vitest';
import { imagesOf } from '../../../src/stamps/images/images.js';
import { restamp, stamp, viewOf } from '../../support/core.js';
import { helmRelease, imagePolicy, kustomization } from '../../support/objects.js';

const published = (name, tag) => ({ ...imagePolicy('a', name), status: { latestRef: { name: `host/${name}`, tag } } });
const cluster = viewOf(published('app', '7'));
const severities = ({ findings }) => findings.map(({ severity }) => severity);

/** `aliases` gives each alias its path below the values, and its policy. */
function release(values, aliases) {
  const annotations = Object.entries(aliases).flatMap(([alias, [path, policy]]) => [
    [`path.fluxgate.dev/${alias}`, `$.spec.values.${path}`],
    [`policy.fluxgate.dev/${alias}`, policy],
  ]);
  return helmRelease('a', 'b', { values }, Object.fromEntries(annotations));
}

/** Applies one manifest after another, and checks that the last comes to rest. */
async function applyAll(manifests, options) {
  let result;
  for (const manifest of manifests) result = await stamp(manifest, result?.object, { cluster, ...options });
  expect((await stamp(manifests.at(-1), result.object, { cluster, ...options })).object).toEqual(result.object);
  expect((await restamp(result.object, { cluster, ...options })).patch).toEqual([]);
  return result;
}

describe('a field whose policy has no image yet', () => {
  // Each container is its name and the name of its policy.
  const FORMS = {
    'named entries': (containers) =>
      release(
        { list: containers.map(([name]) => ({ name, tag: 'git' })) },
        Object.fromEntries(
          containers.map(([name, policy]) => [policy + name, [`list[?(@.name=='${name}')].tag`, `a:${policy}:tag`]]),
        ),
      ),
    'entries without a name': (containers) =>
      release(
        { list: containers.map(([command]) => ({ command, tag: 'git' })) },
        Object.fromEntries(containers.map(([, policy], at) => [`c${at}`, [`list[${at}].tag`, `a:${policy}:tag`]])),
      ),
    'markers in a merge patch': (containers) =>
      patched([
        {
          patch:
            'kind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n' +
            containers.map(([name, policy]) => `  - name: ${name}\n    tag: git ${marker(policy)}\n`).join(''),
        },
      ]),
    'markers in a JSON patch': (containers) =>
      patched([{ target: { kind: 'Pod' }, patch: containers.map(([name, policy]) => setTag(name, policy)).join('') }]),
    'markers in patches with a target each': (containers) =>
      patched(containers.map(([name, policy]) => ({ target: { name }, patch: setTag('tag', policy) }))),
  };
  const marker = (policy) => `# {"$imagepolicy": "a:${policy}:tag"}`;
  const setTag = (key, policy) => `- op: add\n  path: /${key}\n  value: git ${marker(policy)}\n`;
  const patched = (patches) => kustomization('a', 'b', { patches }, { 'fluxgate.dev/resolve-markers': 'true' });
  const tagsOf = ({ spec }) => JSON.stringify(spec).match(/git|7/g).join(' ');
  const containersIn = (text) => text.split(' ').map((container) => container.split('='));

  describe.each(Object.entries(FORMS))('in %s', (_, form) => {
    test.each([
      ['is new, above a neighbour', ['side=new main=app'], 'git 7'],
      ['is new, in the position of one that is gone', ['side=new'], 'git'],
      ['had another policy', ['main=new'], '7'],
      ['had another policy, and two before', ['main=new', 'main=newer'], '7'],
      ['had another policy, and moved down', ['side=other main=new'], 'git 7'],
      ['had another policy, and shares the new one', ['side=new main=new'], 'git 7'],
      ['shares a policy that was named earlier', ['main=new', 'side=new main=new'], 'git 7'],
      ['changed places', ['main=new side=other', 'side=other main=new'], 'git 7'],
    ])('%s', async (_, edits, tags) => {
      const result = await applyAll(['main=app', ...edits].map(containersIn).map(form));
      expect(tagsOf(result.object)).toBe(tags);
      expect(severities(result)).not.toContain('deny');
    });
  });

  test.each([
    ['another part of the image', { tag: 'git' }, { a: ['tag', 'a:app:digest'] }],
    ['another repository beside it', { repository: 'other', tag: 'git' }, { a: ['tag', 'a:new:tag'] }],
  ])('does not keep a tag for %s', async (_, values, aliases) => {
    const first = release({ ...values, repository: values.repository && 'app' }, { a: ['tag', 'a:app:tag'] });
    expect((await applyAll([first, release(values, aliases)])).object.spec.values).toEqual(values);
  });

  test.each([
    ['mirror/app:1', 'host/app:7'],
    ['host/other:1', 'host/other:1'],
  ])('with the whole image %s in the manifest is %s', async (image, expected) => {
    const first = release({ image: 'host/app:1' }, { a: ['image', 'a:app'] });
    const { object } = await applyAll([first, release({ image }, { a: ['image', 'a:new'] })]);
    expect(object.spec.values.image).toBe(expected);
  });

  test("does not pair another image's name with the old tag", async () => {
    const split = (name) =>
      release({ repository: name, tag: 'git' }, { a: ['repository', `a:${name}:name`], b: ['tag', `a:${name}:tag`] });
    expect((await applyAll([split('app'), split('new')])).object.spec.values).toEqual(split('new').spec.values);
  });

  test('takes nothing from a neighbour in a list of strings', async () => {
    const first = release({ tags: ['git'] }, { a: ['tags[0]', 'a:app:tag'] });
    const second = release({ tags: ['git', 'git'] }, { a: ['tags[0]', 'a:new:tag'], b: ['tags[1]', 'a:app:tag'] });
    expect((await applyAll([first, second])).object.spec.values.tags).toEqual(['git', '7']);
  });

  test('keeps its value when the policy was named in an outage', async () => {
    const { object } = await applyAll([release({ tag: 'git' }, { a: ['tag', 'a:app:tag'] })]);
    object.metadata.annotations['policy.fluxgate.dev/a'] = 'a:new:tag';
    const applied = await stamp(release({ tag: 'git' }, { a: ['tag', 'a:new:tag'] }), object, { cluster });
    expect(applied.object.spec.values.tag).toBe('7');
  });

  test('is not said to have its value from that policy, and follows it once it has one', async () => {
    const { object } = await applyAll(['app', 'new'].map((name) => release({}, { a: ['tag', `a:${name}:tag`] })));
    expect([...imagesOf(object)]).toEqual([['a:new:tag', null]]);
    const moved = await restamp(object, { cluster: viewOf(published('new', '8')) });
    expect(moved.object.spec.values.tag).toBe('8');
    expect(moved.annotations['fluxgate.dev/images']).toBe('{"a:new:tag":"8"}');
  });
});

describe('in audit mode', () => {
  const audit = { policy: { audit: true } };
  const live = { a: ['tag', 'a:app:tag'] };
  const many = Array.from(
    { length: 201 },
    (_, at) => `- op: add\n  path: /a\n  value: a # {"$imagepolicy": "a:p${at}"}`,
  );

  test('a refused alias leaves the others set', async () => {
    const refused = release({ tag: '1', other: '1' }, { ...live, b: ['other', 'tenant:app:tag'] });
    const { object } = await applyAll([release({ tag: '1' }, live)]);
    const result = await stamp(refused, object, { cluster, ...audit });
    expect(result.object.spec.values).toEqual({ tag: '7', other: '1' });
    expect(severities(result)).toEqual(['warn']);
  });

  test('a policy without an image leaves the others set on creation', async () => {
    const { object } = await applyAll([release({ tag: '1', other: '1' }, { ...live, b: ['other', 'a:new'] })], audit);
    expect(object.spec.values).toEqual({ tag: '7', other: '1' });
  });

  test('an entry too deep to hash leaves the others set', async () => {
    const deep = JSON.parse(`${'{"a":'.repeat(600)}1${'}'.repeat(600)}`);
    const edited = release({ tag: '1', list: [{ deep, tag: '1' }] }, { ...live, b: ['list[0].tag', 'a:new:tag'] });
    expect((await applyAll([release({ tag: '1' }, live), edited], audit)).object.spec.values.tag).toBe('7');
  });

  test('too many policies leave the values last set', async () => {
    const crowded = release({ tag: '1' }, live);
    crowded.metadata.annotations['fluxgate.dev/resolve-markers'] = 'true';
    crowded.spec.postRenderers = [{ kustomize: { patches: [{ target: { kind: 'Pod' }, patch: many.join('\n') }] } }];
    const { object } = await applyAll([release({ tag: '1' }, live)]);
    expect(severities(await stamp(crowded, object, { cluster }))).toEqual(['deny']);
    const result = await stamp(crowded, object, { cluster, ...audit });
    expect(result.object.spec.values.tag).toBe('7');
    expect(result.findings).toMatchObject([{ severity: 'warn', message: expect.stringContaining('at most 200') }]);
  });
});

describe('an object restored before its policy', () => {
  const manifest = (policy = 'app') => release({ tag: 'git' }, { a: ['tag', `a:${policy}:tag`] });
  const empty = { cluster: viewOf() };

  test.each([
    ['its value', [manifest()]],
    ['a value kept from another policy', [manifest(), manifest('new')]],
  ])("keeps %s, also against Git's next apply", async (_, manifests) => {
    const { object: backup } = await applyAll(manifests);
    const restored = await stamp(backup, undefined, empty);
    expect(restored).toMatchObject({ patch: [], findings: [{ severity: 'warn' }] });
    expect((await stamp(manifests.at(-1), restored.object, empty)).object).toEqual(backup);
  });

  test('is let in when it never had an image', async () => {
    const { object: backup } = await applyAll([helmRelease('a', 'b'), manifest('new')]);
    expect(severities(await stamp(backup, undefined, empty))).toEqual(['warn']);
  });

  test('is refused when its field is not what its state says', async () => {
    const { object: backup } = await applyAll([manifest()]);
    expect(severities(await stamp({ ...backup, spec: manifest().spec }, undefined, empty))).toEqual(['deny']);
  });

  test("takes the policy's image where that is back already", async () => {
    const { object: backup } = await applyAll([manifest()]);
    const restored = await stamp(backup, undefined, { cluster: viewOf(published('app', '8')) });
    expect(restored.object.spec.values.tag).toBe('8');
  });
});

test('after an uninstall, the first apply does not go back to the image last set', async () => {
  const manifest = (tag) => release({ tag }, { a: ['tag', 'a:app:tag'] });
  const before = (await stamp(manifest('git'), undefined, { cluster })).object;
  const stored = { ...before, spec: manifest('9').spec };
  const { object } = await stamp(stored, stored, { cluster: viewOf(published('app', '9')) });
  expect(object.spec.values.tag).toBe('9');
});
