import { holdsPlaceholder } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import type { ReleaseFault } from '../../model/release.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import { childrenOf, describeType } from '../../syntax/json-tree.js';
import {
  formatPointer,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  stepsOfPointer,
  stringAt,
  valueAt,
} from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { someOf } from '../../syntax/lists.js';
import type { TextPosition } from '../../syntax/text-position.js';
import { positionOfField } from '../../syntax/yaml-position.js';
import { readLeniently } from '../helm/documents.js';
import type { KustomizeRefusal } from '../kustomize/result.js';
import { CannotCheck } from '../stop.js';
import type { RenderJob } from './job.js';
import type { Step } from './post-render.js';
import { beforePatch, runPostRenderer } from './post-renderer.js';
import { adviceOn } from './unmatched.js';

/** kustomize does not say which patch or operation fails, so it runs again with more and more of them. */
export async function explainPostRenderer(
  job: RenderJob,
  step: Step,
  input: readonly string[],
  refusal: KustomizeRefusal,
): Promise<ReleaseFault> {
  const { definition, kustomize } = job;
  const fails = async (patches: readonly Json[]): Promise<boolean> =>
    (await runPostRenderer(kustomize, input, { patches, images: [] })).type !== 'printed';
  const fault = { object: definition, cause: 'postrenderer-failed', message: refusal.cause } as const;

  const position = await firstFailing(step.patches, fails);
  const entry = step.patches[position];
  if (entry === undefined) return { ...fault, field: [...step.field, 'images'] };
  const field = [...step.field, 'patches', position, 'patch'];
  const text = stringAt(entry, 'patch') ?? '';
  if (holdsPlaceholder(text))
    throw new CannotCheck(
      'variable',
      'a post-renderer fails with a variable that is unknown; pass its source in --with',
    );

  const earlier = step.patches.slice(0, position);
  const target = objectAt(entry, 'target');
  const operations = listAt(readLeniently(text));
  const withOperations = (some: readonly Json[]): Json[] =>
    some.length > 0 ? [{ target, patch: jsonText(some) }] : [];
  if (target && operations.length > 0) {
    const failing = await firstFailing(operations, (some) => fails([...earlier, ...withOperations(some)]));
    const done = [...earlier, ...withOperations(operations.slice(0, failing))];
    const selected = (await beforePatch(kustomize, input, [...done, entry], done.length))?.selected ?? [];
    return {
      ...fault,
      field,
      ...operationFault(operations[failing], selected, (key) => positionOfField(text, [failing, key])),
    };
  }

  const all = (await beforePatch(kustomize, input, step.patches, position))?.all ?? [];
  const rendered = all.map((value) => JSON.stringify(idOf(value)));
  const named = (objectsIn(text) ?? []).map(idOf);
  const absent = named.find((key) => !rendered.includes(JSON.stringify(key))) ?? named[0];
  if (target || !absent || refusal.type !== 'patch-without-object') return { ...fault, field };
  const message = `the patch is for ${absent.kind} ${absent.name}, which is not rendered so; ${adviceOn({ ...absent }, all)}`;
  return { ...fault, field, message, ...positionOfField(text, ['metadata', 'name']) };
}

/** The position of the entry with which it starts to fail; past the end if it never does. */
async function firstFailing(
  entries: readonly Json[],
  fails: (some: readonly Json[]) => Promise<boolean>,
): Promise<number> {
  let position = 0;
  while (position < entries.length && !(await fails(entries.slice(0, position + 1)))) position++;
  return position;
}

/** Says what the first object that lacks the path has there instead: its keys, and never their values. */
function operationFault(
  operation: Json | undefined,
  selected: readonly JsonObject[],
  positionOf: (key: string) => Partial<TextPosition>,
): Partial<ReleaseFault> {
  const op = stringAt(operation, 'op') ?? '';
  for (const key of ['from', 'path']) {
    const pointer = stringAt(operation, key);
    if (pointer === undefined) continue;
    const steps = stepsOfPointer(pointer);
    for (const object of selected) {
      const lack = lackIn(object, steps, key === 'path' ? op : 'from');
      if (!lack) continue;
      const { kind, name } = idOf(object);
      return { ...positionOf(key), message: `cannot ${op} ${pointer}: in ${kind} ${name}, ${lack}`, evidence: pointer };
    }
  }
  return positionOf('path');
}

function lackIn(object: JsonObject, steps: readonly string[], op: string): string | undefined {
  let value: Json | undefined = object;
  for (const [depth, step] of steps.entries()) {
    const here = formatPointer(steps.slice(0, depth)) || 'the top level';
    // kustomize lets `replace` make a key, though not an entry of a list.
    const creates = ['add', 'copy', 'move'].includes(op) || (op === 'replace' && !Array.isArray(value));
    const mayBeNew = creates && depth === steps.length - 1;
    const entries = childrenOf(value);
    if (typeof value !== 'object' || value === null)
      return `${here} is ${describeType(value)}; write it whole with "add"`;
    const next: Json | undefined = valueAt(value, Array.isArray(value) ? Number(step) : step);
    if (Array.isArray(value) && next === undefined && !(mayBeNew && (step === '-' || Number(step) === value.length))) {
      const names = value.flatMap((item) => stringAt(item, 'name') ?? []);
      return `${here} has ${value.length} ${value.length === 1 ? 'entry' : 'entries'}${names.length > 0 ? ` (${someOf(names)})` : ''}; count from 0`;
    }
    if (next === undefined && !mayBeNew) {
      const keys = entries.length > 0 ? `holds only ${someOf(entries.map(([key]) => String(key)))}` : 'is empty';
      return `${here} ${keys}; correct the path, or add ${formatPointer(steps.slice(0, depth + 1))} whole`;
    }
    value = next;
  }
  return undefined;
}
