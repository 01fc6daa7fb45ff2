import { expect, test } from 'vitest';
import { checkRepository } from '../../support/repository.js';
import { OPERATOR, resourceSet, SET_FILE, staticProvider } from '../../support/resource-sets.js';
import { configMap } from '../../support/small-fleet.js';

const inputs = [
  { team: 'red', tier: 'gold', owner: { name: 'ann' } },
  { team: 'blue', owner: { name: 'bob' } },
];
const inResources = (a) => ({ inputs, resources: [configMap('first'), configMap('<< inputs.team >>', { a, z: 'z' })] });
const inTemplate = (a) => ({
  inputs,
  resourcesTemplate: `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: one, namespace: default }\ndata:\n  a: ${a}\n  z: z\n`,
});

async function verdicts(...objects) {
  const { findings, lineOf } = await checkRepository({ [SET_FILE]: objects });
  return findings.map((one) => [`${one.severity} ${one.rule}`, one.message, lineOf(one)]);
}

test.each([
  ['<< inputs.taem >>', 'an input has no "taem"; write "team"'],
  ['<< inputs.tier >>', 'an input has no "tier"; give it to each'],
  ['<< inputs.tier | default "plain" >>', 'an input has no "tier"'],
  ['<< $o := inputs.owner >><< $o.nmae >>', 'an input has no "nmae"; write "name"'],
  ['<< with inputs.owner >><< .age >><< end >>', 'an input has no "age"'],
  ['<< inputs.team | lowr >>', 'flux-operator has no function "lowr"; write "lower"'],
  ['<< lookup "v1" "Secret" "a" "b" >>', 'flux-operator has no function "lookup"'],
  ['<< inputs.team', 'this << has no >>'],
  ['<< $nobody >>', 'undefined variable "$nobody"'],
  ['<< upper inputs.owner >>', 'wrong type for value'],
])('%s fails, at its line', async (action, message) => {
  const expected = [['deny resource-set-failed', expect.stringContaining(message), expect.stringContaining(action)]];
  expect(await verdicts(resourceSet(inResources(action)))).toEqual(expected);
  expect(await verdicts(resourceSet(inTemplate(action)))).toEqual(expected);
});

test.each([
  [inTemplate('<< if inputs.team >>'), 'unexpected EOF'],
  [inTemplate('<< fail "no such team" >>'), 'no such team'],
  [inTemplate('<< inputs.team >>: b: c'), 'a text that is no YAML map'],
  [{ resources: [{ apiVersion: 'v1', kind: 'ConfigMap' }] }, 'without a string for metadata.name'],
  [{ steps: ['a', 'b'].map((name) => ({ name, resources: [configMap('one')] })) }, 'an earlier step also has'],
])('the set fails as a whole: %#', async (spec, message) => {
  expect(await verdicts(resourceSet(spec))).toEqual([
    ['deny resource-set-failed', expect.stringContaining(message), expect.any(String)],
  ]);
});

test('too many permutations are refused before any is made', async () => {
  const many = { ...staticProvider('many'), spec: {}, status: { exportedInputs: Array(101).fill({}) } };
  const spec = { inputStrategy: { name: 'Permute' }, inputs: Array(100).fill({}), inputsFrom: [{ name: 'many' }] };
  const [[, message]] = await verdicts(many, resourceSet({ ...spec, resources: [configMap('one')] }));
  expect(message).toContain('10100 permutations');
});

test('a set that is switched off gets a warning', async () => {
  const annotations = { [`${OPERATOR}/reconcile`]: 'disabled' };
  const [[verdict]] = await verdicts(resourceSet(inResources('<< inputs.taem >>'), 'teams', { annotations }));
  expect(verdict).toBe('warn resource-set-failed');
});
