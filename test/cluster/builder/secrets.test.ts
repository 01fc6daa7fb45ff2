import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { changed, edit } from '../../support/changes.js';
import { chart, configMapOf, RELEASE_FILE, releaseOf } from '../../support/charts.js';
import { CLI } from '../../support/fluxgate.js';
import { run } from '../../support/processes.js';
import { CACHE_DIR, ENTRY, repositoryWith } from '../../support/repository.js';
import { APPS_FILE, configMap, kustomization, object } from '../../support/small-fleet.js';

const SECRET_FILE = 'clusters/prod/secret.yaml';
const FROM_SECRET = { valuesFrom: [{ kind: 'Secret', name: 'db', valuesKey: 'password', targetPath: 'password' }] };

const secret = (stringData, metadata) => object('v1', 'Secret', 'db', { stringData }, metadata);
const chartOf = (template) => chart({ templates: { 'all.yaml': template }, values: { host: 'db' } });

/** All that a command prints, and its status. */
async function output(root, ...args) {
  const flags = [ENTRY, '--offline', `--cache-dir=${CACHE_DIR}`, '--flux-version=2.8'];
  const { status, stdout, stderr } = await run(process.execPath, [CLI, ...args, ...flags], { cwd: root });
  return `${stdout}${stderr}exit ${status}`;
}

describe("two values of a Secret give the same output, through any chain of Helm's functions", () => {
  const FUNCTIONS = [
    ...['b64enc', 'b32enc', 'upper', 'lower', 'title', 'quote', 'squote', 'toJson', 'toYaml', 'urlquery', 'html'],
    ...['sha256sum', 'adler32sum', 'nospace', 'swapcase', 'kebabcase', 'trunc 1', 'trunc 3', 'trunc -2', 'repeat 2'],
    ...['substr 1 4', 'indent 2', 'printf "user:%s"', 'printf "%s@db:5432"', 'printf "%x"', 'printf "%q"'],
    ...['cat "token"', 'len | toString', 'list "a" | toJson', 'splitList "" | reverse | join ""'],
  ];
  const chain = fc.array(fc.constantFrom(...FUNCTIONS), { minLength: 1, maxLength: 4 }).map((all) => all.join(' | '));
  const password = fc.stringMatching(/^[a-zA-Z][a-zA-Z0-9]{9,20}$/);
  const scenario = fc.record({
    chains: fc.array(chain, { minLength: 25, maxLength: 25 }),
    passwords: fc.uniqueArray(password, { minLength: 4, maxLength: 4 }),
  });

  // Each way by which a Secret's data reaches a chart.
  const ROUTES = {
    targetPath: (text) => ({ [RELEASE_FILE]: releaseOf(FROM_SECRET), [SECRET_FILE]: secret({ password: text }) }),
    'a values file': (text) => ({
      [RELEASE_FILE]: releaseOf({ valuesFrom: [{ kind: 'Secret', name: 'db' }] }),
      [SECRET_FILE]: secret({ 'values.yaml': `password: "${text}"` }),
    }),
    'a variable': (text) => ({
      [APPS_FILE]: kustomization('apps', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'db' }] } }),
      'apps/release.yaml': releaseOf({ values: { password: '${PASSWORD}' } }),
      [SECRET_FILE]: secret({ PASSWORD: text }, { namespace: 'flux-system' }),
    }),
  };

  test.each(Object.keys(ROUTES).map((route, seed) => [route, seed]))('by %s', async (route, seed) => {
    const [{ chains, passwords }] = fc.sample(scenario, {
      seed: Number(process.env.SECRET_SEED ?? 0) + seed,
      numRuns: 1,
    });
    const lines = chains.map((one, at) => `key${at}: {{ .Values.password | ${one} | toJson }}`);
    const working = chartOf(configMapOf(['plain: {{ .Values.password }}', 'host: {{ .Values.host }}', ...lines]));
    const failing = chartOf(`{{ fail (printf "refused: %s" (.Values.password | ${chains[0]})) }}`);

    const outputsFor = async (old, fresh) => {
      // The keys are new, since whether a key changes is what a diff is there to tell.
      const before = { ...chartOf(configMapOf(['plain: {{ .Values.password }}'])), ...ROUTES[route](old) };
      const root = await changed(before, { ...working, ...ROUTES[route](fresh) });
      const printed = [
        await output(root, 'build'),
        await output(root, 'diff', '--base=HEAD', '--output=json'),
        await output(root, 'diff', '--base=HEAD', '--output=markdown'),
      ];
      edit(root, failing);
      return [...printed, await output(root, 'check', '--build')];
    };
    const [one, other] = await Promise.all([outputsFor(...passwords.slice(0, 2)), outputsFor(...passwords.slice(2))]);

    expect(one).toEqual(other);
    const [built, json, , checked] = one;
    expect(built).toContain('host: db');
    expect(JSON.parse(json.replace(/exit 0$/, '')).releases).toMatchObject([{ action: 'upgrade' }]);
    expect(checked).toMatch(/refused: .*\(render-failed\).*exit 1$/s);
  });
});

describe('build', () => {
  const built = (template, password) =>
    output(
      repositoryWith({
        ...chartOf(template),
        [RELEASE_FILE]: releaseOf(FROM_SECRET),
        [SECRET_FILE]: secret({ password }),
      }),
      'build',
    );

  test('shows the text around a value, and a text that only happens to equal it', async () => {
    const lines = ['url: postgres://app:{{ .Values.password }}@db/shop', 'note: hunter2'];
    const printed = await built(configMapOf(lines), 'hunter2');
    expect(printed).toContain('url: postgres://app:***@db/shop');
    expect(printed).toContain('note: hunter2');
  });

  test.each([
    ['a short value', '{{ .Values.password | quote }}', 'x9', /key: "?x9/],
    ['a number that is printed as a float', '{{ .Values.password | float64 | quote }}', '73910284', /7\.?3910284/],
    ['a value that is folded', '{{ .Values.password | wrap 8 | quote }}', 'correct horse battery', /horse/],
  ])('masks %s', async (_, expression, password, leak) => {
    const printed = await built(configMapOf([`key: ${expression}`]), password);
    expect(printed).toContain('key: "***"');
    expect(printed).not.toMatch(leak);
  });

  test('masks a value in a key and in a name', async () => {
    const printed = await built(configMapOf(['{{ .Values.password }}: a'], 'db-{{ .Values.password }}'), 'hunter2');
    expect(printed).toContain('name: db-***');
    expect(printed).not.toContain('hunter2');
  });

  test('shows nothing of what a chart renders only for the real value', async () => {
    const guard = '{{ if ne (sha1sum .Values.password | trunc 8) "f3bbbd66" }}{{ fail "wrong" }}{{ end }}\n';
    const printed = await built(guard + configMapOf(['key: {{ .Values.password }}']), 'hunter2');
    expect(printed).toMatch(/exit 0$/);
    expect(printed).not.toContain('hunter2');
  });
});

describe('kustomize', () => {
  const COPYING = {
    resources: ['secret.yaml', 'map.yaml'],
    replacements: [
      {
        source: { kind: 'Secret', name: 'db', fieldPath: 'stringData.password' },
        targets: [{ select: { kind: 'ConfigMap' }, fieldPaths: ['data.password'] }],
      },
    ],
  };

  test.each([['build'], ['diff', '--base=HEAD']])(
    '%s masks what a replacement copies and a patch holds',
    async (...args) => {
      const patch = JSON.stringify(secret({ token: 'patched-canary' }));
      const root = await changed(
        {
          [APPS_FILE]: kustomization('apps'),
          'apps/secret.yaml': secret({ password: 'copied-canary' }),
          'apps/map.yaml': configMap('web', { password: 'none' }),
        },
        { [APPS_FILE]: kustomization('apps', { patches: [{ patch }] }), 'apps/kustomization.yaml': COPYING },
      );
      const printed = await output(root, ...args);
      expect(printed).toMatch(/ConfigMap.*exit 0$/s);
      expect(printed).not.toContain('canary');
    },
  );

  test("a generator's line that it refuses is shown neither as text nor as bytes", async () => {
    const root = repositoryWith({
      [APPS_FILE]: kustomization('apps'),
      'apps/kustomization.yaml': { secretGenerator: [{ name: 'db', envs: ['db.env'] }] },
      'apps/db.env': Buffer.from('PASSWORD=canary-\xe9\n', 'latin1'),
    });
    const printed = await output(root, 'check', '--build');
    expect(printed).toMatch(/exit 1$/);
    expect(printed).not.toMatch(/canary|99 97 110/);
  });
});

test.each([
  ['is cut short', `canary-${'x'.repeat(400)}`],
  ['is tidied', 'canary  1'],
])("an error that quotes a value is masked where Helm's message %s", async (_, password) => {
  const root = repositoryWith({
    ...chartOf('{{ fail (printf "the token %s is malformed" .Values.password) }}'),
    [RELEASE_FILE]: releaseOf(FROM_SECRET),
    [SECRET_FILE]: secret({ password }),
  });
  const printed = await output(root, 'check', '--build');
  expect(printed).toMatch(/the token \*\*\*.*exit 1$/s);
  expect(printed).not.toContain('canary');
});
