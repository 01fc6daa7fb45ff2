import { fieldOf, isSet, listOf, map, shape, text, type ViewOf } from '../../../flux/view.js';
import type { JsonObject } from '../../../syntax/json.js';
import type { Conflict } from './conflict.js';
import { inPod, podSpec } from './pods.js';

const template = shape({ metadata: shape({ labels: map }), spec: podSpec });
const jobSpec = shape({ template });
const strategy = shape({ type: text, rollingUpdate: shape({}) });

const asPod = shape({ spec: podSpec }).view;
const asJob = shape({ spec: jobSpec }).view;
const asCronJob = shape({ spec: shape({ schedule: text, jobTemplate: shape({ spec: jobSpec }) }) }).view;
const asWorkload = shape({
  kind: text,
  spec: shape({
    selector: shape({ matchLabels: map }),
    template,
    strategy,
    volumeClaimTemplates: listOf(shape({ metadata: shape({ name: text }) })),
  }),
}).view;

const CRON_FIELDS = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12 },
  { name: 'day of the week', least: 0, most: 6 },
];

export function inBarePod(object: JsonObject): Iterable<Conflict> {
  return inPod(asPod(object).spec);
}

/** A Deployment, DaemonSet, ReplicaSet or StatefulSet. */
export function* inWorkload(object: JsonObject): Iterable<Conflict> {
  const { kind, spec } = asWorkload(object);
  const { metadata, spec: pod } = spec.template;
  for (const [key, value] of Object.entries(spec.selector.matchLabels ?? {})) {
    if (metadata.labels?.[key] === value) continue;
    const has = metadata.labels?.[key] === undefined ? 'lack this label' : 'have another value for this label';
    yield {
      field: [...fieldOf(spec.selector, 'matchLabels'), key],
      message: `the ${kind} does not select its own pods, which ${has}; make spec.template.metadata.labels agree`,
      restsOn: [isSet(metadata) ? fieldOf(metadata, 'labels') : fieldOf(spec.template)],
    };
  }

  if (pod.restartPolicy && pod.restartPolicy !== 'Always') {
    yield { field: fieldOf(pod, 'restartPolicy'), message: `a ${kind} takes only Always; remove it, or use a Job` };
  }
  if (spec.strategy.type === 'Recreate' && isSet(spec.strategy.rollingUpdate)) {
    yield { field: fieldOf(spec.strategy), message: 'type Recreate takes no rollingUpdate; set that to null' };
  }
  const names = spec.volumeClaimTemplates.map((claim) => claim.metadata.name);
  yield* inPod(pod, { names, field: fieldOf(spec, 'volumeClaimTemplates') });
}

export function inJob(object: JsonObject): Iterable<Conflict> {
  return inJobSpec(asJob(object).spec);
}

export function* inCronJob(object: JsonObject): Iterable<Conflict> {
  const { spec } = asCronJob(object);
  const message = whyNoSchedule(spec.schedule ?? '');
  if (message) yield { field: fieldOf(spec, 'schedule'), message };
  yield* inJobSpec(spec.jobTemplate.spec);
}

function* inJobSpec({ template: { spec: pod } }: ViewOf<typeof jobSpec>): Iterable<Conflict> {
  if (!isSet(pod)) return;
  if (!pod.restartPolicy || pod.restartPolicy === 'Always') {
    const field = pod.restartPolicy ? fieldOf(pod, 'restartPolicy') : fieldOf(pod);
    yield { field, message: "a Job's pod needs restartPolicy: Never or OnFailure" };
  }
  yield* inPod(pod);
}

/** Only the count of the fields, and their numbers. */
function whyNoSchedule(schedule: string): string | undefined {
  if (/^(?:@|(?:CRON_)?TZ=)/.test(schedule)) return undefined;
  const fields = schedule.trim().split(/\s+/);
  if (fields.length !== CRON_FIELDS.length) {
    return `a schedule has five fields, from the minute to the day of the week, and this has ${fields.length}`;
  }
  for (const [position, { name, least, most }] of CRON_FIELDS.entries()) {
    // A number after a slash is a step.
    const numbers = fields[position]?.match(/(?<![/\d])\d+/g)?.map(Number) ?? [];
    if (numbers.some((number) => number < least || number > most))
      return `the ${name} must be from ${least} to ${most}`;
  }
  return undefined;
}
