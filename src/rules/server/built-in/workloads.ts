import { fieldOf, isSet, listOf, map, shape, text, type ViewOf } from '../../../flux/view.js';
import { doubtOnState } from '../../../model/doubt.js';
import type { JsonObject } from '../../../syntax/json.js';
import type { Conflict } from './conflict.js';
import { inPod, podSpec } from './pods.js';
import { TIME_ZONE, whyNoSchedule } from './schedule.js';

const template = shape({ metadata: shape({ labels: map }), spec: podSpec });
const jobSpec = shape({ template });
const strategy = shape({ type: text, rollingUpdate: shape({}) });

const asPod = shape({ spec: podSpec }).view;
const asJob = shape({ spec: jobSpec }).view;
const asCronJob = shape({
  spec: shape({ schedule: text, timeZone: text, jobTemplate: shape({ spec: jobSpec }) }),
}).view;
const asWorkload = shape({
  kind: text,
  spec: shape({
    selector: shape({ matchLabels: map }),
    template,
    strategy,
    volumeClaimTemplates: listOf(shape({ metadata: shape({ name: text }) })),
  }),
}).view;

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
  const { schedule = '', timeZone } = spec;
  const field = fieldOf(spec, 'schedule');
  const message = whyNoSchedule(schedule.replace(TIME_ZONE, ''));
  if (message) yield { field, message };
  else if (TIME_ZONE.test(schedule)) {
    const doubt = timeZone === undefined ? doubtOnState('a CronJob that has one already may keep it') : undefined;
    yield { field, message: 'a schedule takes no time zone; write that in spec.timeZone', doubt };
  }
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
