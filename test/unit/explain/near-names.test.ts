import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parseTarget } from '../../../src/explain/read/near-names.js';
import { loadContext } from '../../../src/kube/kubeconfig.js';
import { CLI } from '../../support/fluxgate.js';
import { mustRun, scratchDir } from '../../support/processes.js';

const scratch = scratchDir();
afterAll(scratch.remove);
const kubeconfig = join(scratch.path, 'config');
writeFileSync(kubeconfig, JSON.stringify({ contexts: [{ name: 'staging' }, { name: 'arn:cluster/prod' }] }));

test.each([
  ['web', 'HelmRelease'],
  ['ks/web', 'Kustomization'],
  ['HelmCharts/web', 'HelmChart'],
  ['gitrepository.source.toolkit.fluxcd.io/web', 'GitRepository'],
])('%s is a %s', (target, kind) => expect(parseTarget(target)).toEqual({ kind, name: 'web' }));

test.each([
  ['helmrelase/web', 'did you mean HelmRelease/web?'],
  ['apps/web', 'a namespace goes in -n'],
  ['hr/', 'is not NAME or KIND/NAME'],
])('%s is refused', (target, advice) => expect(() => parseTarget(target)).toThrow(advice));

test.each([
  ['stagign', 'did you mean "staging"?'],
  ['prod', 'did you mean "arn:cluster/prod"?'],
  ['other', 'it has "staging", "arn:cluster/prod"'],
])('the context %s', (name, advice) => expect(() => loadContext(kubeconfig, name)).toThrow(advice));

test.each([
  [['ex'], ['explain']],
  [['status', '--w'], ['--watch']],
  [
    ['status', '-o', ''],
    ['text', 'json'],
  ],
  [['status', '--output=j'], ['--output=json']],
  [['completion', 'z'], ['zsh']],
  [['rules', 'include-cy'], ['include-cycle']],
  [['status', '--kubeconfig', kubeconfig, '--context', 's'], ['staging']],
  [['explain', '--kubeconfig', kubeconfig, 'git'], ['gitrepository/']],
  [['check', ''], []],
])('completes %j', async (words, candidates) => {
  const stdout = await mustRun(process.execPath, [CLI, '__complete', '--', ...words]);
  expect(stdout.split('\n').slice(0, -1)).toEqual(candidates);
});
