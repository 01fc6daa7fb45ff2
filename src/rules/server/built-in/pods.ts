import { anything, contentOf, fieldOf, isSet, listOf, map, shape, text, type ViewOf } from '../../../flux/view.js';
import { nodesOf } from '../../../syntax/json-tree.js';
import type { FieldPath, JsonObject } from '../../../syntax/json.js';
import { nearest } from '../../../syntax/nearest.js';
import { exceeds } from '../../../syntax/quantity.js';
import { dnsLabel, portName } from '../names.js';
import { type Conflict, inPortText, repeated } from './conflict.js';

const HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'grpc'] as const;
const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;

const FILE_SOURCES = ['configMap', 'secret', 'downwardAPI', 'projected'] as const;
const MAX_MODE = 0o777;

const named = shape({ name: text });
const toPort = shape({ port: text });
const probe = shape({ exec: anything, httpGet: toPort, tcpSocket: toPort, grpc: anything });
const container = shape({
  name: text,
  env: listOf(shape({ value: text, valueFrom: map })),
  ports: listOf(named),
  resources: shape({ requests: map, limits: map }),
  volumeMounts: listOf(named),
  livenessProbe: probe,
  readinessProbe: probe,
  startupProbe: probe,
});

export const podSpec = shape({
  containers: listOf(container),
  initContainers: listOf(container),
  volumes: listOf(shape({ name: text, configMap: map, secret: map, downwardAPI: map, projected: map })),
  restartPolicy: text,
});

type Container = ViewOf<typeof container>;

/** The volumes that a StatefulSet adds to its pods. */
export interface Claims {
  readonly names: readonly (string | undefined)[];
  readonly field: FieldPath;
}

export function* inPod(pod: ViewOf<typeof podSpec>, claims?: Claims): Iterable<Conflict> {
  const containers = [...pod.containers, ...pod.initContainers];
  for (const one of [...containers, ...pod.volumes]) {
    const wanted = dnsLabel(one.name ?? '');
    if (wanted) yield { field: fieldOf(one, 'name'), message: `this name must be ${wanted}` };
  }
  for (const one of repeated(containers)) {
    yield { field: fieldOf(one, 'name'), message: 'another container of the pod has this name; rename one' };
  }

  const volumes = [...pod.volumes.map(({ name }) => name), ...(claims?.names ?? [])].map((name) => name ?? '');
  const restsOn = [fieldOf(pod, 'volumes'), ...(claims ? [claims.field] : [])];
  for (const mount of containers.flatMap(({ volumeMounts }) => volumeMounts)) {
    if (volumes.includes(mount.name ?? '')) continue;
    const meant = nearest(mount.name ?? '', volumes);
    const advice = meant ? `write "${meant}"` : 'add it to volumes, or remove the mount';
    yield { field: fieldOf(mount, 'name'), message: `the pod has no volume of this name; ${advice}`, restsOn };
  }

  for (const one of containers) yield* inContainer(one);
  for (const volume of pod.volumes) for (const key of FILE_SOURCES) yield* inModes(volume[key], fieldOf(volume, key));
}

function* inModes(source: JsonObject | undefined, field: FieldPath): Iterable<Conflict> {
  for (const { path, value } of nodesOf(source, field)) {
    const isMode = path.at(-1) === 'mode' || path.at(-1) === 'defaultMode';
    if (!isMode || typeof value !== 'number' || (value >= 0 && value <= MAX_MODE)) continue;
    const advice = /^[0-7]{3}$/.test(`${value}`) ? '; for an octal one, put a 0 before it' : '';
    yield { field: path, message: `a mode must be from 0 to 0777, which is ${MAX_MODE}${advice}` };
  }
}

function* inContainer(one: Container): Iterable<Conflict> {
  for (const variable of one.env) {
    if (!variable.value || !variable.valueFrom) continue;
    yield { field: fieldOf(variable), message: 'a variable takes value or valueFrom, not both; remove one' };
  }

  for (const port of one.ports) {
    const wanted = port.name && portName(port.name);
    if (wanted) yield { field: fieldOf(port, 'name'), message: `the name of a container's port must be ${wanted}` };
  }
  for (const port of repeated(one.ports)) {
    yield { field: fieldOf(port, 'name'), message: 'another port of the container has this name; rename one' };
  }

  const { requests = {}, limits = {} } = one.resources;
  for (const resource of Object.keys(requests)) {
    if (!exceeds(requests[resource], limits[resource])) continue;
    const field = [...fieldOf(one.resources, 'requests'), resource];
    yield { field, message: `the request is above limits.${resource}; lower it, or raise the limit` };
  }

  for (const written of PROBES.map((name) => one[name]).filter(isSet)) {
    for (const handler of [written.httpGet, written.tcpSocket])
      yield* inPortText(handler.port, fieldOf(handler, 'port'));
    const handlers = HANDLERS.filter((handler) => contentOf(written, handler) !== undefined);
    if (handlers.length === 1) continue;
    const has = handlers.length === 0 ? 'none' : `${handlers.join(' and ')}; set the unwanted one to null`;
    yield { field: fieldOf(written), message: `a probe takes one of ${HANDLERS.join(', ')}, and this has ${has}` };
  }
}
