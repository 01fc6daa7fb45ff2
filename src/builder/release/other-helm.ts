import type { Unchecked } from '../../model/build.js';
import { childrenOf, mergeMaps } from '../../syntax/json-tree.js';
import { isObject, type Json, type JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { readingOf } from '../charts/chart-reading.js';
import { Chart, fileWith } from '../charts/chart.js';
import { defaultsOf } from '../charts/known-values.js';
import type { TemplateRefusal } from '../helm/result.js';
import { differInMajor, type Helms } from '../helm/version.js';
import type { RenderJob } from './job.js';

// Where the Helm on PATH and the one inside Flux are known to differ.

const ONLY_IN_HELM_4 = ['mustToYaml', 'mustToToml'];
const NEWER_FUNCTIONS = [...ONLY_IN_HELM_4, 'toYamlPretty', 'fromToml', 'sha512sum'];
// Only one validator knows these, or holds a value to them under every draft.
const DISPUTED_KEYWORD =
  /"(?:format|unevaluated\w+|prefixItems|dependent\w+|m(?:in|ax)Contains|\$(?:dynamic|recursive)Ref)"\s*:/;
// From these drafts on, what stands beside a reference counts.
const NEW_DRAFT = /json-schema\.org\/draft\/20/;

/** For the report, once. */
export function remarkOn(helms: Helms, fluxVersion: string | undefined): Unchecked | undefined {
  if (!differInMajor(helms)) return undefined;
  const { own, flux } = helms;
  const whose = fluxVersion === undefined ? 'the newest Flux' : `Flux ${fluxVersion}`;
  const remedy = `put Helm ${flux.major} on PATH${fluxVersion === undefined ? ', or pass --flux-version' : ''}`;
  const reason = `charts are rendered with Helm ${own.major}, and ${whose} has Helm ${flux.major}, which differs in a few points; ${remedy}`;
  return { kind: 'Program', namespace: '', name: 'helm', cause: 'tool', reason };
}

/** Whether the template calls a function that Helm has gained since, and Flux's may have. */
export function lacksNewerFunction({ cause }: TemplateRefusal, { helms }: RenderJob): boolean {
  const name = /function "(\w+)" not defined/.exec(cause)?.[1] ?? '';
  const isInFlux = helms.flux.major === 4 || !ONLY_IN_HELM_4.includes(name);
  return NEWER_FUNCTIONS.includes(name) && isInFlux;
}

/** A function that the chart calls, and that only the Helm on PATH has. */
export function functionLackedByFlux({ found, helms }: RenderJob): string | undefined {
  if (helms.flux.major >= helms.own.major) return undefined;
  return ONLY_IN_HELM_4.find((name) => readingOf(found.chart).calls(name));
}

export function mayValidateOtherwise({ helms, found: { chart }, request }: RenderJob): boolean {
  if (helms.own.hasNewDrafts === helms.flux.hasNewDrafts) return false;
  const own = chart.folders.map((folder) => chart.textAt(`${folder}values.schema.json`));
  const isDisputed = (text: string): boolean =>
    DISPUTED_KEYWORD.test(text) || (NEW_DRAFT.test(text) && text.includes('"$ref"'));
  return [...own, ...(request.schemas?.copies.values() ?? [])].some(isDisputed);
}

/** Helm 4 drops the nulls among a chart's defaults, and Helm 3 keeps them. */
export function hasDisputedNulls({ helms, found }: RenderJob): boolean {
  return differInMajor(helms) && nullsIn(defaultsOf(found.chart)) !== undefined;
}

/** The job with which one Helm sees the nulls that the other would. Both keep a null that only the release has. */
export function withNullsAsInFlux(job: RenderJob): RenderJob {
  if (!hasDisputedNulls(job)) return job;
  const { helms, found, request } = job;
  const kept = helms.flux.major === 3 ? nullsIn(defaultsOf(found.chart)) : undefined;
  const values = mergeMaps(kept ?? {}, request.values);
  return { ...job, request: { ...request, chart: withoutNullDefaults(found.chart), values } };
}

function nullsIn(map: JsonObject): JsonObject | undefined {
  const entries = childrenOf(map).flatMap(([key, value]) => {
    const nulls = isObject(value) ? nullsIn(value) : value;
    return nulls === null || isObject(nulls) ? [[key, nulls] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const withoutNullDefaults = oncePer((chart: Chart): Chart => {
  const files = new Map(chart.files);
  for (const { folder, prefix } of chart.parts) {
    const path = `${folder}values.yaml`;
    const defaults = chart.mapAt(path);
    if (!nullsIn(defaults)) continue;
    // Under a subchart's key, a null takes one of its defaults away.
    const subcharts = chart.parts.filter((part) => part.prefix.length === prefix.length + 1);
    const keys = subcharts.map((part) => part.prefix.at(-1));
    const ofSubcharts = Object.fromEntries(Object.entries(defaults).filter(([key]) => keys.includes(key)));
    files.set(path, fileWith(path, JSON.stringify({ ...withoutNulls(defaults), ...ofSubcharts }), chart.name));
  }
  return new Chart(files);
});

function withoutNulls(map: JsonObject): JsonObject {
  const cleaned = (value: Json): Json => (isObject(value) ? withoutNulls(value) : value);
  const entries = childrenOf(map).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, cleaned(value)]));
}
