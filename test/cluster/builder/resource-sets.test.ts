import { describe, expect, test } from 'vitest';
import { changed, diffIn } from '../../support/changes.js';
import { chart, fromChart, releaseOf } from '../../support/charts.js';
import { CLI } from '../../support/fluxgate.js';
import { run } from '../../support/processes.js';
import { applying, buildRepository, checkRepository, repositoryWith } from '../../support/repository.js';
import { OPERATOR, provider, resourceSet, SET_FILE, staticProvider } from '../../support/resource-sets.js';
import { configMap, deployment, object, withVariables } from '../../support/small-fleet.js';

const TEAMS = [{ team: 'red' }, { team: 'blue' }];
const perTeam = (data) => configMap('<< inputs.team >>', data);

/** The objects that sets make, by name, and why a set is unchecked. */
async function madeOf(files, flags) {
  const build = await buildRepository(Array.isArray(files) ? { [SET_FILE]: files } : files, flags);
  expect(build.kustomizations.flatMap(({ problem }) => problem?.message ?? [])).toEqual([]);
  const objects = build.objects.filter(({ inTemplate }) => inTemplate).map(({ value }) => [value.metadata.name, value]);
  const gaps = build.unchecked.filter(({ kind }) => kind === 'ResourceSet').map(({ reason }) => reason);
  return { made: Object.fromEntries(objects), names: objects.map(([name]) => name), gaps, complete: build.complete };
}

describe('templates', () => {
  const input = {
    team: 'red',
    count: '2',
    size: 1000000,
    share: 0.5,
    odd: ['}}"\\\né😀', null, true],
    limits: { a: [1], b: 'x' },
    title: "Hello_W. & /x@y'z",
  };
  const long = ['a', 'b', 'c', 'd', 'e', 'ff'].map((letters) => letters.repeat(10)).join('-');
  // The slugs and the end of toYaml are as `flux-operator build rset` prints them.
  const RESULTS = [
    ['<< inputs.count | int >>', 2],
    ['<< inputs.count | quote >>', '2'],
    ['<< get inputs "name" | default inputs.team >>', 'red'],
    ['<< inputs.limits | toYaml | nindent 4 >>', input.limits],
    ['<< inputs.limits | toYaml | quote >>', 'a:\n- 1\nb: x\n'],
    ['<< inputs.title | slugify >>', 'hello_w-and-xatyz'],
    [`<< slugify "${long}" >>`, long.slice(0, 54)],
    ['x {{ .Values.a }} {<< inputs.team >>}', 'x {{ .Values.a }} {red}'],
    ['x<< ">> inputs.a }}" >>', 'x>> inputs.a }}'],
    ['a <<- /* inputs.none >> */ ->> b', 'ab'],
    ['<< range $k, $v := inputs.limits >><< $k >><< inputs.team >><< end >>', 'aredbred'],
    ['<< $p := split "." "a.b" >><< $p._1 >>', 'b'],
    [
      '<< inputs.provider.kind >>/<< inputs.provider.namespace >>/<< inputs.provider.name >>',
      'ResourceSet/default/teams',
    ],
    ['a: << inputs.team >>', 'a: red'],
    ['<< inputs.size | quote >>', '1000000'],
    ['<< and (gt inputs.size 1) (eq (index inputs.limits.a 0) 1) (lt inputs.share 1.0) >>', true],
    ['<< inputs.odd | toJson >>', input.odd],
    ['<< push inputs.limits.a 2 | len >>', 2],
  ];

  test('have the functions of the manual', async () => {
    const spec = Object.fromEntries(RESULTS.map(([action], at) => [`k${at}`, action]));
    const { made } = await madeOf([
      resourceSet({ inputs: [input], resources: [object('a.example.com/v1', 'A', 'one', { spec })] }),
    ]);
    expect(RESULTS.map(([action], at) => [action, made.one.spec[`k${at}`]])).toEqual(RESULTS);
  });

  test('give each name once, leave out what is disabled, and get the common metadata', async () => {
    const onlyRed = { [`${OPERATOR}/reconcile`]: '<< if eq inputs.team "red" >>enabled<< else >>disabled<< end >>' };
    const resourcesTemplate = `<<- range $name := list "shared" inputs.team >>
---
{ apiVersion: v1, kind: ConfigMap, metadata: { name: << $name >>, namespace: default } }
<<- end >>`;
    const resources = [
      configMap('shared', { from: '<< inputs.team >>' }, { labels: { a: 'own', b: 'own' } }),
      configMap('only-<< inputs.team >>', {}, { annotations: onlyRed }),
    ];
    const commonMetadata = { labels: { a: 'common' }, annotations: { c: 'common' } };
    const { made, names, complete } = await madeOf([
      resourceSet({ inputs: TEAMS, resources, resourcesTemplate, commonMetadata }),
    ]);
    expect(names).toEqual(['shared', 'only-red', 'red', 'blue']);
    expect(made.shared).toMatchObject({
      data: { from: 'red' },
      metadata: { labels: { a: 'common', b: 'own' }, annotations: { c: 'common' } },
    });
    expect(complete).toBe(true);
  });

  test('as a text may print a List', async () => {
    const resourcesTemplate = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [perTeam()] });
    expect((await madeOf([resourceSet({ inputs: TEAMS, resourcesTemplate })])).names).toEqual(['red', 'blue']);
  });

  test.each([
    ['{ apiVersion: v1, kind: ConfigMap, metadata: { name: << 1 >> } }', 'metadata.name'],
    ['{ kind: ConfigMap, metadata: { name: a } }', 'apiVersion'],
  ])('as a text do not fail on %s, which the operator leaves out', async (resourcesTemplate, lacked) => {
    const { gaps } = await madeOf([resourceSet({ inputs: TEAMS, resourcesTemplate })]);
    expect(gaps).toEqual([expect.stringContaining(`without a string for ${lacked}`)]);
  });

  test('cannot read the clock', async () => {
    const { findings } = await checkRepository({
      [SET_FILE]: resourceSet({ resources: [configMap('a', { a: '<< now >>' })] }),
    });
    expect(findings).toMatchObject([{ rule: 'resource-set-failed', severity: 'deny' }]);
  });

  test('in steps are all run', async () => {
    const steps = ['a', 'b'].map((name) => ({ name, resources: [configMap(`${name}-<< inputs.team >>`)] }));
    expect((await madeOf([resourceSet({ inputs: TEAMS, steps })])).names).toEqual([
      'a-red',
      'a-blue',
      'b-red',
      'b-blue',
    ]);
  });

  test.each([
    ['<< inputs.host | quote >>', []],
    ['<< inputs.host | int >>', [expect.stringContaining('a value that is unknown')]],
    ['<< if eq inputs.host "a" >>b<< end >>', [expect.stringContaining('a value that is unknown')]],
    ['<< inputs.host.name >>', [expect.stringContaining('a value that is unknown')]],
    ['<< randInt 1 9 >>', [expect.stringContaining('"randInt"')]],
  ])('decide nothing by what is unknown: %s', async (a, gaps) => {
    const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'outside' }] };
    const set = resourceSet({ inputs: [{ team: 'red', host: '${HOST}' }], resources: [perTeam({ a })] });
    const files = { [SET_FILE]: applying('apps', './apps', { postBuild }), 'apps/set.yaml': set };
    expect((await madeOf(files)).gaps).toEqual(gaps);
  });
});

describe('inputs', () => {
  const labels = { tier: 'gold' };
  const pulls = provider('pulls', { type: 'GitHubPullRequest', url: 'https://git.example.com/a' });

  test('come from the set and from static providers, by name and by selector', async () => {
    const selector = { matchLabels: labels, matchExpressions: [{ key: 'off', operator: 'DoesNotExist' }] };
    const inputsFrom = [{ name: 'named' }, { selector }];
    const { made, names, gaps } = await madeOf({
      [SET_FILE]: [
        resourceSet({ inputs: TEAMS, inputsFrom, resources: [perTeam({ by: '<< inputs.provider.name >>' })] }),
        applying('inputs', './inputs'),
      ],
      'inputs/all.yaml': [
        staticProvider('named', { team: 'green' }),
        staticProvider('selected', { team: 'gold' }, { labels }),
        staticProvider('off', { team: 'off' }, { labels: { ...labels, off: 'a' } }),
        staticProvider('far', { team: 'far' }, { labels, namespace: 'kube-system' }),
      ],
    });
    expect([names, gaps]).toEqual([['red', 'blue', 'green', 'gold'], []]);
    expect(made.gold.data).toEqual({ by: 'selected' });
  });

  test('are permuted under the names of their objects', async () => {
    const resources = [configMap('<< inputs.teams.team >>-<< inputs.git_tag.tag >>'), configMap('c-<< inputs.id >>')];
    const spec = { inputStrategy: { name: 'Permute' }, inputs: TEAMS, inputsFrom: [{ name: 'git-tag' }], resources };
    const { names } = await madeOf([resourceSet(spec), staticProvider('git-tag', { tag: 'v1' })]);
    expect(names).toEqual(['red-v1', 'blue-v1', expect.stringMatching(/^c-/), expect.stringMatching(/^c-/)]);
  });

  test('from outside Git are unchecked, until --with has them', async () => {
    const set = resourceSet({ inputs: TEAMS, inputsFrom: [{ name: 'pulls' }], resources: [perTeam()] });
    expect(await madeOf([set, pulls])).toMatchObject({
      names: ['red', 'blue'],
      gaps: [expect.stringMatching(/pulls takes its inputs from outside Git.*--with/)],
      complete: false,
    });
    expect((await madeOf([set])).gaps).toEqual([expect.stringContaining('pulls is not in the build')]);

    const live = { ...pulls, status: { exportedInputs: [{ id: '7', team: 'preview' }] } };
    const root = repositoryWith({ [SET_FILE]: [set, pulls], 'live.yaml': live });
    expect(await madeOf(root, { with: [`${root}/live.yaml`] })).toMatchObject({
      names: ['red', 'blue', 'preview'],
      gaps: [],
    });
  });
});

describe('what a set makes', () => {
  const copy = (kind, name, from) => object('v1', kind, name, {}, { annotations: { [`${OPERATOR}/copyFrom`]: from } });
  const teamsOf = (...teams) => ({
    [SET_FILE]: resourceSet({
      inputs: teams.map((team) => ({ team })),
      resources: [applying('team-<< inputs.team >>', './teams/<< inputs.team | lower >>')],
    }),
    'teams/red/map.yaml': configMap('red'),
    'teams/blue/map.yaml': configMap('blue'),
  });

  test('is built, and a finding is at its line in the set', async () => {
    expect((await checkRepository(teamsOf('red', 'blue'))).summary).toMatchObject({ kustomizations: 3, denied: 0 });
    const { findings, lineOf } = await checkRepository(teamsOf('red', 'green'));
    expect(findings).toMatchObject([{ rule: 'kustomization-path', severity: 'deny', file: SET_FILE }]);
    expect(lineOf(findings[0])).toContain('path: ./teams/<<');
  });

  test('has its findings at the line of a resourcesTemplate', async () => {
    const document = (name, port) =>
      `---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: default\ndata:\n  port: ${port}\n`;
    const resourcesTemplate = document('a-<< inputs.team >>', 'http') + document('b-<< inputs.team >>', '<< 80 >>');
    const { findings, lineOf } = await checkRepository({
      [SET_FILE]: resourceSet({ inputs: [TEAMS[0]], resourcesTemplate }),
    });
    expect(findings.map((one) => [one.rule, lineOf(one)])).toEqual([
      ['value-not-string', expect.stringContaining('port: << 80 >>')],
    ]);
  });

  test('may be another set, whose release reads a copy', async () => {
    const release = releaseOf({ ...fromChart(), valuesFrom: [{ kind: 'ConfigMap', name: 'copy' }] }, 'web', {
      namespace: 'default',
    });
    const inner = resourceSet(
      { resources: [release, copy('ConfigMap', 'copy', 'default/original')] },
      '<< inputs.team >>',
    );
    const original = configMap('original', { 'values.yaml': 'replicaCount: 7' });
    const { releases } = await buildRepository({
      [SET_FILE]: [resourceSet({ inputs: [TEAMS[0]], resources: [inner] }), original],
      ...chart(),
    });
    expect(releases[0].objects.find(({ value }) => value.kind === 'Deployment').value.spec.replicas).toBe(7);
  });

  test('is unknown where it copies what the build lacks, and no denial rests on that', async () => {
    const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'copy' }] };
    const made = copy('ConfigMap', 'copy', 'default/outside');
    made.metadata.namespace = 'flux-system';
    const { summary, unchecked } = await checkRepository(
      {
        [SET_FILE]: resourceSet({ resources: [made, applying('apps', './apps', { postBuild })] }),
        'apps/a.yaml': deployment('a', { image: 'a:${TAG}' }),
      },
      { fluxVersion: '2.9' },
    );
    expect(summary.denied).toBe(0);
    expect(unchecked).toContainEqual(
      expect.objectContaining({ reason: expect.stringContaining('it copies ConfigMap default/outside') }),
    );
  });

  test('may have a variable that its parent has escaped', async () => {
    const set = resourceSet({ inputs: TEAMS, resources: [perTeam({ a: '$${A}', b: '${A}' })] });
    expect((await checkRepository(withVariables({ A: 'a' }, set))).findings).toEqual([]);
  });

  test("shows no Secret's data in build, however a template changes it", async () => {
    const secret = object(
      'v1',
      'Secret',
      'keys',
      { stringData: { KEY: 'hunter2hunter2' } },
      { namespace: 'flux-system' },
    );
    const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'keys' }] };
    const resources = [perTeam({ key: '<< inputs.key | upper >>' }), copy('Secret', 'copy', 'flux-system/keys')];
    const root = repositoryWith({
      [SET_FILE]: [secret, applying('apps', './apps', { postBuild })],
      'apps/set.yaml': resourceSet({ inputs: [{ team: 'red', key: '${KEY}' }], resources }),
    });
    const args = ['build', 'clusters/prod', '--root', '.', '--offline', '--cache-dir', `${root}/.cache`];
    for (const only of [[], ['--only', 'ResourceSet/default/teams']]) {
      const { stdout } = await run(process.execPath, [CLI, ...args, ...only], { cwd: root });
      expect(stdout).toContain('name: red');
      expect(stdout).not.toMatch(/hunter2/i);
    }
  });

  test('is pruned with its input, unless an annotation keeps it', async () => {
    const namespaces = (inputs) => {
      const annotations = { [`${OPERATOR}/prune`]: '<< if eq inputs.team "blue" >>disabled<< else >>enabled<< end >>' };
      const resources = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: '<< inputs.team >>', annotations } }];
      return { [SET_FILE]: resourceSet({ inputs, resources }) };
    };
    const kept = { team: 'green' };
    const { findings } = await diffIn(await changed(namespaces([kept, ...TEAMS]), namespaces([kept])));
    expect(findings).toMatchObject([
      { rule: 'change-deletes-data', name: 'red', message: expect.stringContaining(`${OPERATOR}/prune: disabled`) },
    ]);
  });
});
