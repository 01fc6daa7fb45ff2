import { expect, test } from 'vitest';
import { configMapOf, hookOf, rendered, verdictOn, withRelease } from '../../support/charts.js';

const withTemplate = (text, values) =>
  withRelease({ values }, { templates: { 'hook.yaml': text }, values: { annotations: {} } });
const annotated = (annotations) =>
  withTemplate(configMapOf(['a: b'], 'hook', '  annotations: {{ toJson .Values.annotations }}\n'), { annotations });

test.each([
  ['pre-instal', 'write pre-install'],
  ['"pre-install, postupgrade"', 'write post-upgrade'],
  ['pre-install pre-upgrade', 'with commas between them'],
])('Helm drops a hook for %s', async (events, advice) => {
  const files = withTemplate(hookOf('hook', events));
  expect(await rendered(files)).toEqual([]);
  expect(await verdictOn(files)).toEqual([
    expect.stringMatching(new RegExp(`^warn hook-unknown: .*drops the object; .*${advice} @ helm.sh/hook: ${events}$`)),
  ]);
});

test.each(['Pre-Install, post-upgrade # helm.sh/hook: other', 'crd-install', 'pre-{{ "install" }}'])(
  'passes %s',
  async (events) => {
    expect(await verdictOn(withTemplate(hookOf('hook', events)))).toEqual([]);
  },
);

test.each([
  [{ 'helm.sh/hook': 'post-instal' }, 'write post-install @ helm.sh/hook: post-instal'],
  [{ 'helm.sh/hooks': 'post-install' }, 'write helm.sh/hook @'],
  [{ 'helm.sh/hook': 'post-install', 'helm.sh/hook-delete-policy': 'hook-succeded' }, 'write hook-succeeded @'],
])('warns of %j in the values', async (annotations, advice) => {
  expect(await verdictOn(annotated(annotations))).toEqual([expect.stringContaining(advice)]);
});

test('passes a policy that only switches the default off', async () => {
  const annotations = { 'helm.sh/hook': 'post-install', 'helm.sh/hook-delete-policy': 'never' };
  expect(await verdictOn(annotated(annotations))).toEqual([]);
});
