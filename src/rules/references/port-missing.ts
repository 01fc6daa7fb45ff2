import { affectedIn, type Build, type BuildFault, type BuiltObject } from '../../model/build.js';
import { describeObject } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import { stringAt } from '../../syntax/json.js';
import { fieldsAt, namesAt, podTemplateOf } from './fields.js';
import { adviceOn, faultOfPart, isAuthors, isKnown, isNumber, mayDiffer, missingPartsOf } from './missing-parts.js';
import { selectionsOf } from './selections.js';

export const portMissing: BuildRule = {
  id: 'port-missing',
  summary: 'A route, a Service, a monitor or a probe names a port that is not there',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    for (const missing of missingPartsOf(build, 'Service')) {
      const { excerpt, effect } = missing.link;
      // The name of a headless Service leads to the pods, with all their ports.
      if (excerpt && stringAt(missing.target.maker, 'spec', 'clusterIP') === 'None') continue;
      yield { ...faultOfPart(missing, 'port', excerpt ? 'nothing answers at this address' : effect), excerpt };
    }
    yield* ofSelectors(build);
    yield* affectedIn(build).flatMap(ofProbes);
  },
};

function* ofSelectors(build: Build): Iterable<BuildFault> {
  for (const { owner, selector, selected } of selectionsOf(build)) {
    const [first] = selected;
    const offered = selected.flatMap(({ ports }) => ports);
    if (!first || !offered.every(isKnown)) continue;
    const missing = selector.ports.filter(({ name }) => isKnown(name) && !offered.includes(name));
    for (const { name, field } of missing) {
      // A chart may list the ports of features that are off.
      if (missing.length < selector.ports.length && !isAuthors(name, owner)) continue;
      const cause = `${describeObject(first.maker)}, which this selects, has no port named "${name}"`;
      yield {
        object: owner,
        field,
        message: `${cause}, so ${selector.effect}; ${adviceOn(name, offered)}`,
        evidence: name,
      };
    }
  }
}

function ofProbes(object: BuiltObject): BuildFault[] {
  const { value } = object;
  const template = podTemplateOf(value);
  if (!template) return [];
  return fieldsAt(value, 'spec.containers|initContainers[]', template).flatMap((container) => {
    const offered = namesAt(value, 'ports[].name', container).map(({ name }) => name);
    const probed = namesAt(value, 'livenessProbe|readinessProbe|startupProbe.httpGet|tcpSocket.port', container);
    const missing = probed.find(({ name }) => !isNumber(name) && !offered.includes(name));
    if (!missing || ![missing.name, ...offered].every(isKnown) || mayDiffer(object)) return [];
    const { name, field } = missing;
    const message = `the container has no port named "${name}", so its probe cannot run; ${adviceOn(name, offered)}`;
    return { object, field, message, evidence: name };
  });
}
