import { holdsPlaceholder } from '../../model/build.js';
import { type IgnoredValue, layerOf } from '../../model/release.js';
import type { Usage } from '../../syntax/go-template/usage.js';
import { childrenOf, type JsonNode, mergeMaps, nodesOf, startsWithPath, withValues } from '../../syntax/json-tree.js';
import { type FieldPath, type Json, type JsonObject, objectAt } from '../../syntax/json.js';
import { once } from '../../syntax/memoize.js';
import { readingOf } from '../charts/chart-reading.js';
import type { Chart } from '../charts/chart.js';
import { defaultsOf, hasKeyInOtherCase, isDeclared, likelyKey, usageOf } from '../charts/known-values.js';
import type { RenderJob } from './job.js';
import { halvesOf } from './trials.js';

// A value is reported when three things hold: no values.yaml or schema has its key, no template could read it under
// any condition, and Helm renders the same with another value there.

// Authors keep YAML anchors under such keys.
const DELIBERATE = /^(?:x-|[._])/;
const MAX_RENDERS = 12;
const MARK = 'fluxgate-changed';

interface Candidate extends JsonNode {
  /** A template may read it, so it counts only if the same key has an effect at this path. */
  readonly belongsAt?: FieldPath;
}

/** `output` is what Helm rendered from the release's own values. */
export async function ignoredValues(job: RenderJob, output: string): Promise<IgnoredValue[]> {
  const chart = job.found.original;
  const inFiles = job.found.layers.map(({ values }) => values).reduce(mergeMaps, {});
  const values = mergeMaps(inFiles, job.values.composed);
  const usage = once(() => usageOf(chart, values));
  const candidates = [...unreadIn(values, [], { chart, usage })].filter(({ path }) => layerOf(job.values, path));
  if (candidates.length === 0) return [];

  const trial = new Trial(job, values, output);
  const ignored: IgnoredValue[] = [];
  for (const { path, value, belongsAt } of await trial.withoutEffect(candidates)) {
    if (belongsAt && !(await trial.hasEffectAt(belongsAt, value))) continue;
    ignored.push({ path, meant: likelyKey(chart, path, value) });
  }
  return ignored;
}

/** The outermost keys that neither the chart's files nor its templates know. */
function* unreadIn(parent: Json, above: FieldPath, whole: { chart: Chart; usage: () => Usage }): Iterable<Candidate> {
  const { chart, usage } = whole;
  for (const [step, value] of childrenOf(parent)) {
    const path = [...above, step];
    // A null takes a key away, which is what the author wants.
    if (value === null || holdsPlaceholder(step) || DELIBERATE.test(String(step))) continue;
    const isKnown = typeof step === 'number' || isDeclared(chart, path) || (path.length === 1 && step === 'global');
    if (isKnown) {
      yield* unreadIn(value, path, whole);
    } else if (usage().mayRead(path) && !isSlip(chart, path, value, usage())) {
      const belongsAt = deeperPlaceOf(chart, path, value, usage());
      yield* belongsAt ? [{ path, value, belongsAt }] : unreadIn(value, path, whole);
    } else if (above.length === 0 || usage().mayRead(above)) {
      yield { path, value };
    }
  }
}

/**
 * A chart that hands all its values to a function may read any key. This one it does not name, and it has one like it.
 * Where the two differ only in case, the same word under another parent does not count as naming it.
 */
function isSlip(chart: Chart, path: FieldPath, value: Json, usage: Usage): boolean {
  const reading = readingOf(chart);
  const isInText = reading.spells(String(path.at(-1)));
  if (isInText && (usage.names(path) || !hasKeyInOtherCase(chart, path))) return false;
  const meant = likelyKey(chart, path, value);
  return meant?.length === path.length && isDeclared(chart, meant) && reading.text.includes(`.${meant.at(-1)}`);
}

/** Where the chart declares this key further down in the same map, if no template names it here. */
function deeperPlaceOf(chart: Chart, path: FieldPath, value: Json, usage: Usage): FieldPath | undefined {
  const parent = path.slice(0, -1);
  const hasDefaults = Object.keys(objectAt(defaultsOf(chart), ...parent) ?? {}).length > 0;
  if (!hasDefaults || usage.names(path)) return undefined;
  const meant = likelyKey(chart, path, value);
  const isDeeper = meant !== undefined && meant.length > path.length && startsWithPath(meant, parent);
  return isDeeper && isDeclared(chart, meant) ? meant : undefined;
}

/** Renders with changed values, all at once and then by halves. */
class Trial {
  private renders = 0;
  private unstable: Set<string> | undefined;

  constructor(
    private readonly job: RenderJob,
    private readonly values: JsonObject,
    private readonly output: string,
  ) {}

  async withoutEffect(candidates: readonly Candidate[]): Promise<Candidate[]> {
    if (candidates.length === 0 || this.renders++ >= MAX_RENDERS) return [];
    const output = await this.render(withValues(this.values, candidates.flatMap(changesOf)));
    if (output !== undefined && (await this.isSame(output))) return [...candidates];
    if (candidates.length === 1) return [];
    const [first = [], second = []] = halvesOf(candidates);
    return [...(await this.withoutEffect(first)), ...(await this.withoutEffect(second))];
  }

  /** Whether the chart reads such a value there, with the features that are on. */
  async hasEffectAt(path: FieldPath, value: Json): Promise<boolean> {
    if (this.renders++ >= MAX_RENDERS) return false;
    const placed = path.reduceRight<Json>((inner, key) => ({ [key]: inner }), value);
    const moved = mergeMaps(this.values, objectAt(placed) ?? {});
    const output = await this.render(withValues(moved, changesOf({ path, value })));
    return output !== undefined && !(await this.isSame(output));
  }

  private async isSame(output: string): Promise<boolean> {
    if (output === this.output) return true;
    if (!readingOf(this.job.found.chart).mayVary) return false;
    // A second render of the same values shows the lines that differ each time.
    this.unstable ??= linesOnlyIn(this.output, (await this.render(this.values, { again: true })) ?? this.output);
    const gone = linesOnlyIn(this.output, output);
    const hasSameLength = output.split('\n').length === this.output.split('\n').length;
    return hasSameLength && !output.includes(MARK) && [...gone].every((line) => this.unstable?.has(line));
  }

  private async render(values: JsonObject, { again = false } = {}): Promise<string | undefined> {
    const { helm, request } = this.job;
    const result = await helm.template({ ...request, values, schemas: undefined, again });
    return result.type === 'printed' ? result.output : undefined;
  }
}

/** Another value of the same type for each single one. */
function changesOf(node: JsonNode): JsonNode[] {
  const leaves = [node, ...nodesOf(node.value, node.path)].filter(({ value }) => childrenOf(value).length === 0);
  return leaves.map(({ path, value }) => {
    if (typeof value === 'boolean') return { path, value: !value };
    if (typeof value === 'number') return { path, value: value + 1 };
    if (typeof value === 'bigint') return { path, value: value + 1n };
    if (typeof value === 'string') return { path, value: value + MARK };
    return { path, value: Array.isArray(value) ? [MARK] : { [MARK]: MARK } };
  });
}

function linesOnlyIn(text: string, other: string): Set<string> {
  const others = new Set(other.split('\n'));
  return new Set(text.split('\n').filter((line) => !others.has(line)));
}
