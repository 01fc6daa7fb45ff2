import { kubernetesVersionsFor } from '../../flux/versions/flux.js';
import { PLACEHOLDER } from '../../model/build.js';
import type { Trial } from '../../model/variation.js';
import { type JsonNode, nodesOf, withValues } from '../../syntax/json-tree.js';
import { type FieldPath, type Json, valueAt } from '../../syntax/json.js';
import { literally } from '../../syntax/text.js';
import { readingOf } from '../charts/chart-reading.js';
import { defaultsOf } from '../charts/known-values.js';
import { onKubernetes, type RenderJob, templateTextsOf, withComposed } from './job.js';
import { hasDisputedNulls, withNullsAsInFlux } from './other-helm.js';

// The other answers to what the repository does not tell of a release: its unknown values, and the cluster's version.

// The chart's default, each kind of emptiness, and a value of each type. Charts tell one replica from several.
const USUAL_ANSWERS = [undefined, null, '', false, true, 1, 5, 'other'];
const MAX_WORDS = 12;
const COMPARISON = /\b(?:eq|ne|has|contains|hasPrefix|hasSuffix)\s/;
const QUOTED = /"([^"\s\\]{1,40})"/g;
const MAX_RENDERS = 16;

/** One unknown value, with another answer. */
export interface Answer {
  readonly path: FieldPath;
  readonly value: Json;
}

export function trialsOf(job: RenderJob): Trial[] {
  const unknown = unknownValuesOf(job);
  const answers = unknown.length > 0 ? [...USUAL_ANSWERS, ...wordsComparedWith(unknown, job)] : [];
  const readsCluster = templateTextsOf(job).some(
    (text) => text.includes('KubeVersion') || text.includes('APIVersions'),
  );
  const versions = readsCluster && !job.knows.kubeVersion ? kubernetesVersionsFor(job.fluxVersion) : [];
  return [
    ...answers.map((value) => ({ of: 'variable', value }) as const),
    ...versions.map((version) => ({ of: 'kube-version', version }) as const),
    ...(hasDisputedNulls(job) ? [{ of: 'helm-version' } as const] : []),
  ];
}

export function unknownValuesOf({ values }: RenderJob): JsonNode[] {
  return [...nodesOf(values.composed)].filter(({ value }) => typeof value === 'string' && value.includes(PLACEHOLDER));
}

/** The lines of a template that name the key of one of these values, or a variable that is called after it. */
export function linesNaming(values: readonly JsonNode[], text: string): string[] {
  const keys = new Set(values.map(({ path }) => String(path.findLast((step) => typeof step === 'string'))));
  const naming = new RegExp(`[.$"](?:${[...keys].map(literally).join('|')})\\b`);
  return keys.size > 0 ? text.split('\n').filter((line) => naming.test(line)) : [];
}

/** As `standalone` in `eq .Values.mode "standalone"`. */
function wordsComparedWith(unknown: readonly JsonNode[], { found }: RenderJob): string[] {
  const whole = unknown.filter(({ value }) => value === PLACEHOLDER);
  const lines = linesNaming(whole, readingOf(found.original).text).filter((line) => COMPARISON.test(line));
  const words = lines.flatMap((line) => [...line.matchAll(QUOTED)].map(([, word = '']) => word));
  return [...new Set(words)].slice(0, MAX_WORDS);
}

/** What each unknown value becomes. One that is part of a longer text stays a text. */
export function answersFor(job: RenderJob, answer: Json | undefined): Answer[] {
  const defaults = defaultsOf(job.found.chart);
  return unknownValuesOf(job).flatMap(({ path, value }): Answer | [] => {
    if (answer === undefined) {
      const usual = value === PLACEHOLDER ? valueAt(defaults, ...path) : undefined;
      return usual === undefined || usual === null ? [] : { path, value: usual };
    }
    if (value === PLACEHOLDER) return { path, value: answer };
    return typeof answer === 'string' ? { path, value: (value as string).replaceAll(PLACEHOLDER, answer) } : [];
  });
}

export function withAnswers(job: RenderJob, answers: readonly Answer[]): RenderJob {
  return withComposed(job, withValues(job.values.composed, answers));
}

/** The job under a trial. A value with which the chart does not render is no answer, so that one stays unknown. */
export async function underTrial(job: RenderJob, trial: Trial): Promise<RenderJob> {
  if (trial.of === 'helm-version') return withNullsAsInFlux(job);
  if (trial.of === 'kube-version') return (job.knows.kubeVersion ? undefined : onKubernetes(job, trial.version)) ?? job;

  const taken: Answer[] = [];
  let renders = 0;
  const take = async (answers: readonly Answer[]): Promise<void> => {
    if (answers.length === 0 || renders++ >= MAX_RENDERS) return;
    const { type } = await job.helm.template(withAnswers(job, [...taken, ...answers]).request);
    if (type === 'printed') taken.push(...answers);
    else if (answers.length > 1) for (const half of halvesOf(answers)) await take(half);
  };
  await take(answersFor(job, trial.value));
  return withAnswers(job, taken);
}

export function halvesOf<Item>(items: readonly Item[]): Item[][] {
  const half = Math.ceil(items.length / 2);
  return [items.slice(0, half), items.slice(half)];
}
