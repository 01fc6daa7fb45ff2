import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valueAt } from '../../src/syntax/json.js';
import { parseSetPath } from '../../src/syntax/set-path.js';
import { folderWith } from '../support/check.js';
import { program } from '../support/programs.js';

const EDGES = ['a[65536]', 'a[65537]', 'a[+1]', 'a[007]', 'a[-1]', 'a[]', 'a[0', 'a]', 'a[0].', 'a,b', 'a=b', 'a\\=b'];
const DEEP = [`${'a.'.repeat(30)}a`, `${'a.'.repeat(31)}a`, `${'a[0].'.repeat(35)}a`];
const PIECES = ['a', 'b-c', 'd/e', '7', '.', '.', '[0]', '[2]', '\\', '\\.'];

test('a path is admitted exactly when helm puts the value there', () => {
  const chart = folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: echo\nversion: 1.0.0\n',
    'templates/echo.yaml': 'kind: Echo\nvalues: {{ toJson .Values | b64enc }}\n',
  });
  const generated = fc.sample(fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }), {
    seed: 1,
    numRuns: 200,
  });
  const outcomes = new Set();

  for (const path of new Set([...EDGES, ...DEEP, ...generated.map((pieces) => pieces.join(''))])) {
    const helm = spawnSync(program('helm'), ['template', chart, `--set=${path}=placed`], { encoding: 'utf8' });
    if (helm.status !== 0) expect(helm.stderr, path).toContain('failed parsing --set data');
    const values = atob(/values: (\S+)/.exec(helm.stdout)?.[1] ?? '');
    const steps = parseSetPath(path);

    if ('error' in steps) expect(values, path).not.toContain('"placed"');
    else expect(valueAt(JSON.parse(values), ...steps), path).toBe('placed');
    outcomes.add('error' in steps);
  }
  expect(outcomes.size).toBe(2);
});
