import { anything, fieldOf, isSet, listOf, number, shape, text } from '../../../flux/view.js';
import type { JsonObject } from '../../../syntax/json.js';
import { dnsLabel, subdomain } from '../names.js';
import { type Conflict, inPortText, repeated } from './conflict.js';

const asService = shape({
  spec: shape({
    type: text,
    clusterIP: text,
    clusterIPs: listOf(text),
    ports: listOf(shape({ name: text, nodePort: number, targetPort: text })),
  }),
}).view;

const backend = shape({ service: shape({ port: shape({ name: anything, number: anything }) }) });
const asIngress = shape({
  spec: shape({
    rules: listOf(
      shape({ host: text, http: shape({ paths: listOf(shape({ path: text, pathType: text, backend })) }) }),
    ),
  }),
}).view;

export function* inService(object: JsonObject): Iterable<Conflict> {
  const { spec } = asService(object);
  const type = spec.type || 'ClusterIP';
  const isHeadless = (spec.clusterIP || spec.clusterIPs[0]) === 'None';
  if (spec.ports.length === 0 && !isHeadless && type !== 'ExternalName') {
    yield { field: fieldOf(spec), message: 'a Service needs ports, unless it is headless or an ExternalName' };
  }
  if (isHeadless && (type === 'NodePort' || type === 'LoadBalancer')) {
    yield { field: fieldOf(spec, 'type'), message: 'a headless Service cannot have this type; remove clusterIP: None' };
  }

  for (const port of spec.ports) {
    if (!port.name && spec.ports.length > 1) {
      yield { field: fieldOf(port), message: 'each port needs a name when a Service has several' };
    }
    const ofName = port.name && dnsLabel(port.name);
    if (ofName) yield { field: fieldOf(port, 'name'), message: `this name must be ${ofName}` };
    yield* inPortText(port.targetPort, fieldOf(port, 'targetPort'));
    if (port.nodePort && type === 'ClusterIP') {
      yield { field: fieldOf(port, 'nodePort'), message: 'a nodePort needs type: NodePort or LoadBalancer' };
    }
  }
  for (const port of repeated(spec.ports)) {
    yield { field: fieldOf(port, 'name'), message: 'another port of the Service has this name; rename one' };
  }
}

export function* inIngress(object: JsonObject): Iterable<Conflict> {
  for (const rule of asIngress(object).spec.rules) {
    const wanted = rule.host && subdomain(rule.host.replace(/^\*\./, ''));
    if (wanted) yield { field: fieldOf(rule, 'host'), message: `a host must be ${wanted}, without a scheme or port` };

    for (const entry of rule.http.paths) {
      const {
        path = '',
        pathType,
        backend: { service },
      } = entry;
      const needsPath = pathType === 'Exact' || pathType === 'Prefix';
      if ((path || needsPath) && !path.startsWith('/')) {
        yield { field: path ? fieldOf(entry, 'path') : fieldOf(entry), message: 'the path must start with "/"' };
      }
      if (isSet(service) && Boolean(service.port.name) === Boolean(service.port.number)) {
        yield { field: fieldOf(service), message: 'a backend takes either port.name or port.number' };
      }
    }
  }
}
