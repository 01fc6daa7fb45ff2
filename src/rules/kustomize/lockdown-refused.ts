import { kindOf } from '../../flux/kinds.js';
import { labelOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { listOf, shape, text } from '../../flux/view.js';
import { isApplied, isRemote } from '../../model/applied.js';
import { allObjectsOf, type Build, type BuildFault, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { doubtOnState } from '../../model/doubt.js';
import type { BuildRule } from '../../model/rule.js';
import { objectAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { linksOf } from '../references/links.js';

const CROSS_NAMESPACE = '--no-cross-namespace-refs';
const REMOTE_BASES = '--no-remote-bases';
const CONTROLLERS = new Map<unknown, string>([
  ['Kustomization', 'kustomize-controller'],
  ['HelmRelease', 'helm-controller'],
]);
// flux-operator's switch for both flags.
const MULTITENANT = /\bmultitenant"?: ?true/;
const NOT_SEEN = doubtOnState('the Deployment of its controller is not in Git');

const asPod = shape({ containers: listOf(shape({ args: listOf(text) })) }).view;

export const lockdownRefused: BuildRule = {
  id: 'lockdown-refused',
  summary: "A source in another namespace, or a remote base, where Flux's own flags forbid that",
  severity: 'deny',
  needs: 'build',
  *check(build) {
    for (const object of allObjectsOf(build)) {
      if (!CONTROLLERS.has(kindOf(object.value)) || isRemote(object) || !isApplied(object)) continue;
      const own = namespaceOf(object.value);
      for (const { purpose, namespace, field } of linksOf(object)) {
        if (purpose !== 'source' || namespace === own || holdsPlaceholder([namespace, own])) continue;
        const message = `Flux runs with ${CROSS_NAMESPACE}, so it refuses this source; use one in the namespace ${own}`;
        yield* under(CROSS_NAMESPACE, object, build, { field: [...field.slice(0, -1), 'namespace'], message });
      }
    }
    for (const { definition, gitBases } of build.kustomizations) {
      const [place] = gitBases;
      if (!place || !definition) continue;
      const message = `Flux runs with ${REMOTE_BASES}, so it fails on this base; give it a GitRepository and a Kustomization`;
      yield* under(REMOTE_BASES, definition, build, { ...place, message });
    }
  },
};

/** The fault, if the controller of this object has the flag or may have it. */
function* under(flag: string, object: BuiltObject, build: Build, fault: BuildFault): Iterable<BuildFault> {
  const args = argsIn(build).get(CONTROLLERS.get(kindOf(object.value)) ?? '');
  const setting = args?.findLast((arg) => arg.split('=')[0] === flag);
  const isOn = new RegExp(`${flag}(?!=[fF0])`);
  const isSharded = labelOf(object.value, 'sharding.fluxcd.io/key') !== undefined;
  if (setting && isOn.test(setting)) yield { object, ...fault, doubtful: isSharded || holdsPlaceholder(setting) };
  if (!args && build.fluxSetup.some((one) => isOn.test(one) || MULTITENANT.test(one)))
    yield { object, ...fault, doubt: NOT_SEEN };
}

/** By the name of each of Flux's Deployments. One that only patches another has no arguments. */
const argsIn = oncePer((build: Build): ReadonlyMap<string, readonly string[]> => {
  const values = [...build.outside, ...build.objects.filter((object) => !isRemote(object)).map(({ value }) => value)];
  const own = values.filter(
    (value) => value.kind === 'Deployment' && labelOf(value, 'app.kubernetes.io/part-of') === 'flux',
  );
  return new Map(
    own.flatMap((value) => {
      const args = asPod(objectAt(value, 'spec', 'template', 'spec')).containers.flatMap((container) => container.args);
      return args.length > 0 ? [[nameOf(value), args.filter((arg) => arg !== undefined)]] : [];
    }),
  );
});
