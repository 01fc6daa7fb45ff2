import type { Fate } from '../../model/change.js';
import { someOf } from '../../syntax/lists.js';
import type { ChangedImage, ChangedObject, DiffReport } from '../report.js';

// The wording that the text and the Markdown share.

export const SIGNS = { added: '+', changed: '~', removed: '-' } as const;

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job', 'Pod'];
const BULKY = ['ConfigMap', 'PrometheusRule'];

const FATES: Partial<Record<Fate, string>> = {
  waits: 'does not reach the cluster',
  recreated: 'deleted and made anew',
  left: 'stays in the cluster',
};

/** As `Deployment shop/basket (release shop/basket, stays in the cluster)`. */
export function headingOf({ kind, namespace, name, release, fate }: ChangedObject): string {
  const notes = [release && `release ${release}`, FATES[fate]].filter(Boolean);
  return `${kind} ${[namespace, name].filter(Boolean).join('/')}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

/** As `PersistentVolumeClaim shop/basket (release shop/basket), and with it its volume`. */
export function describeLoss(object: ChangedObject): string {
  return `${headingOf(object)}, and with it ${object.loses}`;
}

/** What is deleted, what the author wrote, what runs, and last what is long and seldom read. */
export function forReview(objects: readonly ChangedObject[]): ChangedObject[] {
  const rankOf = ({ kind, change, fate, release }: ChangedObject): number =>
    [
      change === 'removed' || fate === 'recreated',
      release === undefined,
      WORKLOADS.includes(kind),
      !BULKY.includes(kind),
      true,
    ].indexOf(true);
  return objects.toSorted((one, other) => rankOf(one) - rankOf(other));
}

export function describeImage({ before, after, objects }: ChangedImage): string {
  const change = before && after ? `${before} to ${after}` : `${after ?? before} is ${after ? 'new' : 'gone'}`;
  return `${change}, in ${someOf(objects)}`;
}

export function describeFolded({ folded }: DiffReport): string[] {
  return folded === 0
    ? []
    : [
        `${folded} changed ${folded === 1 ? 'label repeats' : 'labels repeat'} a chart's version, and ${folded === 1 ? 'is' : 'are'} left out.`,
      ];
}

export function summaryOf({ releases, objects }: DiffReport): string {
  const counted = (names: readonly string[]): string[] =>
    [...new Set(names)].map((name) => `${names.filter((one) => one === name).length} ${name}`);
  const ofReleases = counted(releases.map(({ action }) => action).filter((action) => action !== 'none')).join(', ');
  // One of which a part waits is listed twice.
  const byObject = new Map(
    objects.map((one) => [
      [one.cluster, one.apiVersion, one.kind, one.namespace, one.name, one.change].join(' '),
      one.change,
    ]),
  );
  const ofObjects = counted([...byObject.values()]).join(', ');
  return `Releases: ${ofReleases || 'no action'}. Objects: ${ofObjects || 'no change'}.`;
}
