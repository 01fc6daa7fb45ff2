import { type Doubt, RENDER_DOUBTS } from '../../model/doubt.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { readingOf } from '../charts/chart-reading.js';
import type { RenderJob } from './job.js';

// `tpl` makes a template of a value.
const hasOwnLookup = oncePer((values: JsonObject) => /\{\{[^}]*\blookup\s/.test(JSON.stringify(values)));

/** Why a template may print something else in the cluster, in a way that cannot be tried. */
export function untriedDoubtAbout({ found, values }: RenderJob, templates: readonly string[]): Doubt | undefined {
  if (values.isOpen) return RENDER_DOUBTS.valuesSource;
  const restsOnLookup = (template: string): boolean =>
    hasOwnLookup(values.composed) || readingOf(found.chart).restsOnLookup(template);
  return templates.some(restsOnLookup) ? RENDER_DOUBTS.lookup : undefined;
}
