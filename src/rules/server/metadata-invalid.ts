import { asObject } from '../../flux/views/common.js';
import { allObjectsOf, type Build, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { type FieldPath, objectAt, stringAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import {
  annotationKey,
  dataKey,
  dnsLabel,
  type Grammar,
  labelKey,
  labelValue,
  pathSegment,
  subdomain,
  subdomainOf,
} from './names.js';
import { servedIn, type Submitted } from './submitted.js';

const WORKLOADS = ['DaemonSet', 'Deployment', 'Job', 'ReplicaSet', 'StatefulSet'];
const SUBDOMAIN_KINDS = [
  ...WORKLOADS,
  ...'ConfigMap HorizontalPodAutoscaler Ingress NetworkPolicy PersistentVolume PersistentVolumeClaim'.split(' '),
  ...'Pod Secret ServiceAccount StorageClass'.split(' '),
];
const BUILT_IN_NAMES = new Map<string, Grammar>([
  ...SUBDOMAIN_KINDS.map((kind) => [kind, subdomain] as const),
  ['Namespace', dnsLabel],
  ['Service', dnsLabel],
  // Its Jobs are named after it, with 11 more characters.
  ['CronJob', subdomainOf(52)],
]);

// Those that come with a platform, so that no APIService in Git tells of them.
const AGGREGATED = /(?:^|\.)(?:openshift\.io|gardener\.cloud|ext\.cattle\.io|metrics\.k8s\.io)$/;

/** A text of the object that has a grammar. */
interface Named {
  readonly field: FieldPath;
  readonly text: string | undefined;
  readonly what: string;
  readonly grammar: Grammar;
}

export const metadataInvalid: BuildRule = {
  id: 'metadata-invalid',
  summary: 'A name, namespace, label, annotation key or data key that Kubernetes does not allow',
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const submitted of servedIn(build)) {
      const { object, mayBeSkipped } = submitted;
      for (const { field, text, what, grammar } of namesIn(submitted, build)) {
        if (text === undefined || holdsPlaceholder(text)) continue;
        if (object.encrypted && text.startsWith('ENC[')) continue;
        // A root that is not in Git may have variables.
        if (!object.applier.definition && !object.rendering && text.includes('${')) continue;
        const wanted = grammar(text);
        if (!wanted) continue;
        yield {
          object,
          field,
          message: `${what} must be ${wanted}${hintOnVersion(text, object)}`,
          doubtful: mayBeSkipped,
        };
      }
    }
  },
};

/** `helm template` does not show this, so the finding would look false. */
function hintOnVersion(text: string, { rendering }: BuiltObject): string {
  const { version, fullVersion = '' } = rendering?.release.chart ?? {};
  if (fullVersion === version || !fullVersion.includes('+') || !text.includes(fullVersion)) return '';
  return `; Flux gives the chart the version ${fullVersion}, so pipe it through replace "+" "_"`;
}

function* namesIn(submitted: Submitted, build: Build): Iterable<Named> {
  const { object, type, known } = submitted;
  const { name, namespace } = asObject(object.value).metadata;
  yield {
    field: ['metadata', 'name'],
    text: name,
    what: `the name of a ${type.kind}`,
    grammar: nameGrammar(submitted, build),
  };
  if (known?.namespaced && namespace)
    yield { field: ['metadata', 'namespace'], text: namespace, what: 'a namespace', grammar: dnsLabel };
  yield* labelsAt(object.value, ['metadata', 'labels']);
  yield* keysAt(object.value, ['metadata', 'annotations'], 'an annotation key', annotationKey);
  if (known?.origin === 'kubernetes') yield* inBuiltIn(object.value, type.kind);
}

function nameGrammar({ known, type: { group } }: Submitted, build: Build): Grammar {
  if (known?.origin === 'definition' || known?.origin === 'flux') return subdomain;
  if (known?.origin === 'kubernetes') return BUILT_IN_NAMES.get(known.kind) ?? pathSegment;
  // An aggregated API may take any name that fits in a URL. Any other kind is a definition's.
  const isDefined = group.includes('.') && !AGGREGATED.test(group) && !aggregatedIn(build).has(group);
  return isDefined ? subdomain : pathSegment;
}

const aggregatedIn = oncePer((build: Build) => {
  const values = [...allObjectsOf(build).map(({ value }) => value), ...build.outside];
  return new Set(values.filter(({ kind }) => kind === 'APIService').map((value) => stringAt(value, 'spec', 'group')));
});

function* inBuiltIn(value: unknown, kind: string): Iterable<Named> {
  if (kind === 'Service') yield* labelsAt(value, ['spec', 'selector']);
  if (kind === 'ConfigMap' || kind === 'Secret') {
    const maps = ['data', kind === 'Secret' ? 'stringData' : 'binaryData'];
    for (const map of maps) yield* keysAt(value, [map], `a key of a ${kind}`, dataKey);
  }
  if (kind !== 'CronJob' && !WORKLOADS.includes(kind)) return;
  const spec = kind === 'CronJob' ? ['spec', 'jobTemplate', 'spec'] : ['spec'];
  yield* labelsAt(value, [...spec, 'template', 'metadata', 'labels']);
  yield* keysAt(value, [...spec, 'template', 'metadata', 'annotations'], 'an annotation key', annotationKey);
}

function* labelsAt(value: unknown, path: FieldPath): Iterable<Named> {
  for (const key of keysAt(value, path, 'a label key', labelKey)) {
    yield key;
    yield { field: key.field, text: stringAt(value, ...key.field), what: 'a label value', grammar: labelValue };
  }
}

function keysAt(value: unknown, path: FieldPath, what: string, grammar: Grammar): Named[] {
  return Object.keys(objectAt(value, ...path) ?? {}).map((key) => ({
    field: [...path, key],
    text: key,
    what,
    grammar,
  }));
}
