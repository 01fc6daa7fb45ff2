import { existsIn } from '../../builder/entries.js';
import type { Scope } from '../../builder/reach/built-change.js';
import type { Base } from '../../builder/repository.js';
import type { Workspace } from '../../builder/workspace.js';
import { type Build, releasesAbove } from '../../model/build.js';
import type { Policy } from '../../model/policy.js';
import type { Decoy } from '../../model/variation.js';
import { BuildIgnores } from '../ignores/in-builds.js';
import type { ClusterGap, Report } from '../report.js';
import { buildsOf, type Case, Comparison, keyOfRelease } from './comparison.js';
import { type Twin, withoutSecrets } from './exit.js';
import { gapsOf } from './gaps.js';
import { ReportMaker } from './report-maker.js';
import { type Reviewed, reviewObjects, type ReviewOptions, reviewTexts, reviewTwin } from './review-case.js';

export interface PreflightOptions<Shown> extends ReviewOptions {
  /** The repository's files, and the tools that build them. */
  readonly workspace: Workspace;
  readonly signal?: AbortSignal;
  /** The Git revision that the change starts from. */
  readonly base?: string;
  /** As `KIND/NAMESPACE/NAME`: the one Kustomization or release to report on. */
  readonly only?: string;
  readonly isExcluded?: (file: string) => boolean;
  /** No comment or trailer accepts a finding, since each says why a part is missing from what is printed. */
  readonly keepsIgnored?: boolean;
  /** What the command prints of a cluster besides the report, as tables of plain data. */
  readonly show?: (judged: Case) => Shown | undefined;
}

interface Tables<Shown> extends Reviewed {
  readonly unchecked: readonly ClusterGap[];
  readonly shown: Shown | undefined;
}

/** The one way of `check --build`, `build` and `diff`: builds each entry, judges it, and masks what is to be printed. */
export async function preflight<Shown extends object>(
  options: PreflightOptions<Shown>,
): Promise<{ report: Report; shown: Shown[] }> {
  const { workspace, policy } = options;
  const base = options.base === undefined ? undefined : await workspace.baseAt(options.base);
  const report = new ReportMaker(policy, options.isExcluded);
  const shown: Shown[] = [];
  const ignores = options.keepsIgnored ? undefined : await BuildIgnores.open(options, base);
  const reviewing: ReviewOptions = { ...options, onPlaced: (finding, file) => ignores?.note(finding, file) };

  let isEmpty = true;

  // A cluster at a time, so that only one is in memory.
  for (const entry of [...workspace.entries, ...(base?.strandedEntries ?? [])]) {
    const { comparison, real, reviewed } = await reviewObjects(await compare(entry, base, options), reviewing);
    const scope = comparison.partial?.scope;
    const all = tablesOf(real, reviewed, options, scope);
    const behind = ignores?.gapsBehind(real.build, all.unchecked).filter((gap) => scope?.hasGap(gap) ?? true);
    const tables = { ...all, unchecked: [...all.unchecked, ...(behind ?? [])] };
    const safe = withoutSecrets(tables, await twinsOf(real, tables, comparison, options));
    report.add(real, safe.unchecked, [safe, await reviewTexts(real, comparison.partial, reviewing)]);
    await ignores?.survey(real, (extent) => comparison.partial?.covers(extent) ?? true);
    isEmpty &&= buildsOf(real).every(holdsNothing);
    if (safe.shown) shown.push(safe.shown);
  }
  const whole = report.finish();
  const isSilent = whole.findings.length === 0 && !whole.unchecked?.length;
  // Where only objects are printed, none is an answer.
  if (isEmpty && isSilent && !options.keepsIgnored)
    throw new Error(
      `nothing to check: Flux finds no object in ${workspace.entries.join(', ')}; name a cluster's folder`,
    );
  return { report: ignores?.applyTo(whole) ?? whole, shown };
}

function holdsNothing({ kustomizations, objects }: Build): boolean {
  return objects.length === 0 && kustomizations[0]?.state === 'built';
}

/** Only the rules that say why a part is missing from a build. */
export function forGaps(policy: Policy): Policy {
  return { ...policy, rules: policy.rules.filter((rule) => rule.needs === 'build' && rule.explainsGap) };
}

async function compare<Shown>(
  entry: string,
  base: Base | undefined,
  options: PreflightOptions<Shown>,
): Promise<Comparison> {
  const { workspace, policy, signal, only } = options;
  const change = base && existsIn(base.files, entry) ? await workspace.buildChange(entry, base, signal) : undefined;
  const after = change?.after ?? (await workspace.build(entry, { signal, only }));
  return new Comparison(
    after,
    base && { change, isNewCommit: base.isBehind, earlier: workspace.earlierBuilds(entry, base, signal) },
    policy,
  );
}

function tablesOf<Shown>(
  judged: Case,
  reviewed: Reviewed,
  { show }: PreflightOptions<Shown>,
  scope?: Scope,
): Tables<Shown> {
  return { ...reviewed, unchecked: gapsOf(judged, scope), shown: show?.(judged) };
}

/** None where no Secret's data is read, or nothing is printed. */
async function twinsOf<Shown>(
  real: Case,
  { findings, failures, unchecked, shown }: Tables<Shown>,
  comparison: Comparison,
  options: PreflightOptions<Shown>,
): Promise<Twin<Tables<Shown>>[]> {
  const isJudged = findings.length + failures.length > 0;
  const mayShowAny = isJudged || shown !== undefined;
  if (!mayShowAny && unchecked.length === 0) return [];
  const releases = mayShowAny ? undefined : uncheckedReleases(real.build);

  const twins: (Twin<Tables<Shown>> & { judged: Case })[] = [];
  const add = async (decoy: Decoy): Promise<void> => {
    const judged = await comparison.varied({ of: 'secrets', decoy }, releases);
    if (!judged) return;
    const reviewed = isJudged ? await reviewTwin(judged, options.policy) : { findings: [], failures: [] };
    twins.push({ judged, tables: tablesOf(judged, reviewed, options), builds: buildsOf(judged) });
  };
  await add('similar');
  if (twins.length === 0) return [];
  await add('unlike');
  if (twins.every(({ judged }) => countRendered(judged) < countRendered(real))) await add('absent');
  return twins;
}

/** Those with something unchecked, and those whose charts lead to them. */
function uncheckedReleases({ releases }: Build): Set<string> {
  const own = releases.filter(({ state, unchecked }) => state === 'failed' || unchecked.length > 0);
  return new Set(own.flatMap((release) => [release, ...releasesAbove(release.definition)]).map(keyOfRelease));
}

function countRendered(judged: Case): number {
  return buildsOf(judged).flatMap(({ releases }) => releases.filter(({ state }) => state === 'rendered')).length;
}
