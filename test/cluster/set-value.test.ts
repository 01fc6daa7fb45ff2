import { expect, test } from 'vitest';
import { assign, assignmentsOf } from '../../src/syntax/set-value.js';
import { chart } from '../support/charts.js';
import { run } from '../support/processes.js';
import { program } from '../support/programs.js';
import { repositoryWith } from '../support/repository.js';

const TEXTS = [
  '',
  'a',
  '0',
  '007',
  '-5',
  '+5',
  '1.5',
  '99999999999999999999',
  'TRUE',
  'a=b',
  'a\\,b',
  'a,b',
  'a,b=c',
  'a,',
  '{a,1}',
  '{}',
  '{a',
  '{a},b=1',
  'a\nb',
];

test.each(TEXTS)("a targetPath's text %j means what it means to Helm's --set", async (text) => {
  const root = repositoryWith(chart({ values: {}, templates: { 'a.yaml': 'values: {{ toJson .Values }}' } }));
  const { status, stdout } = await run(program('helm'), ['template', `${root}/app`, `--set=top.key=${text}`]);
  const values = {};
  const isSet = assignmentsOf('top.key', text)?.every((assignment) => assign(values, assignment));
  expect(isSet ? values : 'an error').toEqual(status === 0 ? JSON.parse(/values: (.*)/.exec(stdout)[1]) : 'an error');
});
