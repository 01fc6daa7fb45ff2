import { typeOf } from '../../model/applied.js';
import { idOf } from '../../model/object-id.js';
import { placeOfValue, type ReleaseFault } from '../../model/release.js';
import { repeatedKeyIn, untextualKeyIn } from '../../syntax/go-yaml/bad-keys.js';
import { textOf } from '../../syntax/go-yaml/nodes.js';
import { nodesOf } from '../../syntax/json-tree.js';
import { type FieldPath, type Json } from '../../syntax/json.js';
import { literally } from '../../syntax/text.js';
import { isDeclared } from '../charts/known-values.js';
import { type HelmDocument, readLeniently } from '../helm/documents.js';
import type { KustomizeRefusal } from '../kustomize/result.js';
import { placeOfTemplate, type RenderJob } from './job.js';
import { untriedDoubtAbout } from './untried-doubt.js';

interface Flaw {
  readonly document: HelmDocument;
  readonly message: string;
  /** The value to change, where the author wrote one. */
  readonly path?: FieldPath;
  /** Otherwise, what the template's line looks like. */
  readonly line: RegExp;
}

/** Why kustomize refuses a chart's output as it stands. It names no template, so the documents are searched. */
export function explainOutput(
  job: RenderJob,
  documents: readonly HelmDocument[],
  refusal: KustomizeRefusal,
): ReleaseFault {
  const flaw = flawIn(job, documents, refusal);
  const cause = 'render-output-invalid';
  if (!flaw)
    return {
      ...placeOfValue(job, []),
      cause,
      message: `Flux cannot read what the chart renders: ${refusal.cause}`,
    };

  const { document, path, line } = flaw;
  const { chart } = job.found;
  const file = chart.pathOf(document.template);
  const lineNumber =
    chart
      .textAt(file)
      .split('\n')
      .findIndex((text) => line.test(text)) + 1;
  return {
    ...(path ? placeOfValue(job, path) : placeOfTemplate(job, document.template, lineNumber)),
    cause,
    message: `${file} ${flaw.message}`,
    doubt: untriedDoubtAbout(job, [document.template]),
  };
}

function flawIn(job: RenderJob, documents: readonly HelmDocument[], { type }: KustomizeRefusal): Flaw | undefined {
  switch (type) {
    case 'duplicate-object':
      return duplicateObject(job, documents);
    case 'unnamed-object':
      return unnamedObject(documents);
    case 'repeated-key':
    case 'key-no-text':
      return badKey(job, documents, { repeated: type === 'repeated-key' });
    default:
      return undefined;
  }
}

function duplicateObject(job: RenderJob, documents: readonly HelmDocument[]): Flaw | undefined {
  const seen = new Map<string, HelmDocument>();
  for (const document of documents) {
    const value = readLeniently(document.text);
    const { kind, namespace, name } = idOf(value);
    // For kustomize, no namespace is the default one.
    const id = JSON.stringify([typeOf(value).group, kind, namespace || 'default', name]);
    const first = seen.get(id);
    seen.set(id, document);
    if (!first) continue;
    const other = first.template === document.template ? 'twice' : `as ${job.found.chart.pathOf(first.template)} does`;
    const advice =
      first.role === document.role
        ? 'rename one'
        : 'from Flux 2.9 a hook needs a name of its own, or spec.postRenderStrategy: nohooks';
    const named = writtenValue(job, document, (path, written) => written === name && path.at(-1) === 'name');
    return {
      document,
      message: `renders ${kind} ${name} ${other}, which Flux refuses; ${advice}`,
      path: named,
      line: /^\s+name:/,
    };
  }
  return undefined;
}

function unnamedObject(documents: readonly HelmDocument[]): Flaw | undefined {
  for (const document of documents) {
    const { kind, name } = idOf(readLeniently(document.text));
    if (kind.endsWith('List') || (kind && name)) continue;
    const lacking = kind ? `a ${kind} with no name` : 'a document with no kind';
    return { document, message: `renders ${lacking}, which Flux refuses; give it one`, line: /^metadata:/ };
  }
  return undefined;
}

function badKey(job: RenderJob, documents: readonly HelmDocument[], which: { repeated: boolean }): Flaw | undefined {
  for (const document of documents) {
    const found = badKeyIn(document, which);
    if (!found) continue;
    const { kind, name } = idOf(readLeniently(document.text));
    const { key, problem } = found;
    const path =
      writtenValue(job, document, (written) => written.at(-1) === key) ??
      writtenValue(job, document, (_, written) => written === key);
    const line = new RegExp(`^[\\s-]*["']?${literally(key)}["']?:`);
    return { document, message: `gives ${kind} ${name} the key "${key}" ${problem}`, path, line };
  }
  return undefined;
}

function badKeyIn(
  { text }: HelmDocument,
  { repeated }: { repeated: boolean },
): { key: string; problem: string } | undefined {
  const key = repeated ? repeatedKeyIn(text) : untextualKeyIn(text);
  const problem = repeated
    ? 'twice, which Flux refuses though Helm does not; set it in one place'
    : 'without quotes, so that it is no text, which Flux refuses; quote it in the template';
  return key && { key: textOf(key), problem };
}

/** Of the author's values that fit, the likeliest is below a key that the template names, and is no default's. */
function writtenValue(
  { values, found }: RenderJob,
  { template }: HelmDocument,
  fits: (path: FieldPath, value: Json) => boolean,
): FieldPath | undefined {
  const text = found.chart.textAt(found.chart.pathOf(template));
  const scoreOf = (path: FieldPath): number =>
    2 * Number(text.includes(`.${path.slice(0, -1).join('.')}`)) + Number(!isDeclared(found.original, path));
  const paths = [...nodesOf(values.composed)].filter(({ path, value }) => fits(path, value)).map(({ path }) => path);
  return paths.sort((one, other) => scoreOf(other) - scoreOf(one))[0];
}
