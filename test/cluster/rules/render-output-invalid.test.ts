import { expect, test } from 'vitest';
import { configMapOf, hookOf, verdictOn, withRelease } from '../../support/charts.js';

const MAP = configMapOf(['a: b'], 'one');

test.each([
  [{ 'a.yaml': configMapOf(['a: b', 'a: c']) }, /a.yaml gives ConfigMap basket the key "a" twice.* @ a: b$/],
  [{ 'a.yaml': configMapOf(['9000: web']) }, /the key "9000" without quotes.* @ 9000: web$/],
  [{ 'a.yaml': MAP, 'b.yaml': MAP }, /b.yaml renders ConfigMap one as templates\/a.yaml does.* @ name: one$/],
  [{ 'a.yaml': configMapOf(['a: b'], '') }, /renders a ConfigMap with no name.* @ metadata:$/],
])('%j', async (templates, message) => {
  expect(await verdictOn(withRelease({}, { templates }))).toEqual([
    expect.stringMatching(new RegExp(`^deny render-output-invalid: .*${message.source}`)),
  ]);
});

test.each([
  ['2.8', {}, []],
  ['2.9', {}, [/^deny render-output-invalid: .*a hook needs a name of its own/]],
  ['2.9', { postRenderStrategy: 'nohooks' }, []],
  ['2.9', { postRenderStrategy: 'separate' }, []],
  [undefined, {}, [/^warn render-output-invalid: .*only from Flux 2.9/]],
])("a hook with another object's name, on Flux %s with %j", async (fluxVersion, spec, messages) => {
  const files = withRelease(spec, { templates: { 'a.yaml': MAP, 'hook.yaml': hookOf('one') } });
  expect(await verdictOn(files, { fluxVersion })).toEqual(messages.map((message) => expect.stringMatching(message)));
});
