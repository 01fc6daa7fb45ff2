import { type Doubt, RENDER_DOUBTS } from '../../model/doubt.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { readingOf } from '../charts/chart-reading.js';
import { differInMajor } from '../helm/version.js';
import { READS_ACTION } from './action.js';
import type { RenderJob } from './job.js';

// The `helm` command always renders revision 1.
const NAMED_BY_REVISION = /(?:\bname:|\bprintf\b).{0,200}\.Release\.Revision/;

// `tpl` makes a template of a value.
const hasOwnLookup = oncePer((values: JsonObject) => /\{\{[^}]*\blookup\s/.test(JSON.stringify(values)));

/** Why a template may print something else in the cluster, in a way that cannot be tried. */
export function untriedDoubtAbout(job: RenderJob, templates: readonly string[]): Doubt | undefined {
  const { found, values } = job;
  if (values.isOpen) return RENDER_DOUBTS.valuesSource;
  const restsOnLookup = (template: string): boolean =>
    hasOwnLookup(values.composed) || readingOf(found.chart).restsOnLookup(template);
  if (templates.some(restsOnLookup)) return RENDER_DOUBTS.lookup;

  const reach = (pattern: RegExp): boolean => templates.some((one) => readingOf(found.chart).reaches(one, pattern));
  if (differInMajor(job.helms) && reach(/\bHelmVersion\b/)) return RENDER_DOUBTS.helm;
  if (job.standsForUpgrade && reach(READS_ACTION)) return RENDER_DOUBTS.upgrade;
  return job.action === 'upgrade' && reach(NAMED_BY_REVISION) ? RENDER_DOUBTS.revision : undefined;
}
