import { describeObject } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { objectsHereIn } from '../definitions/custom-resources.js';
import { dependenciesOf, isPart, keyOf, partOf, sourceOf, Waiting } from '../definitions/waiting.js';

export const dependsOnDeadlock: BuildRule = {
  id: 'depends-on-deadlock',
  summary: 'A dependency cannot become Ready on a new cluster before the one that waits for it',
  severity: 'warn',
  needs: 'build',
  looksAt: 'kustomizations',
  *check(build) {
    const objects = objectsHereIn(build);
    const waiting = new Waiting(objects);
    const awaitedFor = oncePer((part: JsonObject) => waiting.toBeReady(keyOf(part)));
    const reported = new Set<string>();

    for (const object of objects.filter(({ value }) => isPart(value))) {
      const key = keyOf(object.value);
      if (waiting.definitionOf(key) !== object) continue;
      for (const { key: wanted, field } of dependenciesOf(object.value)) {
        const dependency = waiting.definitionOf(wanted)?.value;
        if (!dependency) continue;
        const awaited = awaitedFor(dependency);
        if (!awaited.has(key) || dependsOn(dependency, key, waiting)) continue;
        // One finding for each circle.
        if ([...awaited].some((other) => reported.has(other))) continue;
        reported.add(key);
        const cause = `${describeObject(dependency)} ${causeIn(dependency, key, waiting)}`;
        yield { object, field, message: `${cause}, so on a new cluster neither becomes Ready; remove this entry` };
      }
    }
  },
};

/** By `dependsOn` alone, which is `depends-on-cycle`. */
function dependsOn(part: JsonObject, key: string, waiting: Waiting): boolean {
  const keys = new Set([keyOf(part)]);
  // It also visits the entries that it adds.
  for (const next of keys) {
    for (const dependency of dependenciesOf(waiting.definitionOf(next)?.value ?? {})) keys.add(dependency.key);
  }
  return keys.has(key);
}

function causeIn(dependency: JsonObject, key: string, waiting: Waiting): string {
  const parentOf = (child: string): string | undefined => {
    const definition = waiting.definitionOf(child);
    return definition && keyOf(partOf(definition));
  };
  if (waiting.sourceMakerOf(dependency) === key) return `is read from ${sourceOf(dependency)}, which this one makes`;
  if (parentOf(keyOf(dependency)) === key) return 'is applied by this one';
  if (parentOf(key) === keyOf(dependency)) return 'applies this one and waits for its health';
  return 'waits for what this one applies';
}
