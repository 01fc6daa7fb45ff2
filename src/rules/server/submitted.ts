import { annotationOf } from '../../flux/metadata.js';
import type { KnownKind } from '../../model/api.js';
import { hasSetting, isApplied, isRemote, type ObjectType, typeOf } from '../../model/applied.js';
import { affectedIn, type Build, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { oncePer } from '../../syntax/memoize.js';
import { type NotServed, whyNotServed } from './serving.js';

/** An object that Flux sends to an API server. */
export interface Submitted {
  readonly object: BuiltObject;
  readonly type: ObjectType;
  readonly known: KnownKind | undefined;
  readonly notServed: NotServed | undefined;
  readonly isRemote: boolean;
  /** Flux may leave it alone, so nothing about it is certain. */
  readonly mayBeSkipped: boolean;
}

export const submittedIn = oncePer((build: Build): readonly Submitted[] => {
  const verdicts = new Map<string, NotServed | undefined>();
  return affectedIn(build)
    .filter(isApplied)
    .flatMap((object) => {
      const type = typeOf(object.value);
      if (holdsPlaceholder(type)) return [];
      const key = `${type.apiVersion}/${type.kind}`;
      if (!verdicts.has(key)) verdicts.set(key, whyNotServed(type, build));
      return {
        object,
        type,
        known: build.api.find(type.group, type.kind),
        notServed: verdicts.get(key),
        isRemote: isRemote(object),
        mayBeSkipped: mayBeSkipped(object),
      };
    });
});

/** Those whose content the API server gets to see. */
export function servedIn(build: Build): Submitted[] {
  return submittedIn(build).filter(({ notServed, isRemote }) => isRemote || !notServed?.isCertain);
}

function mayBeSkipped(object: BuiltObject): boolean {
  if (hasSetting(object, 'ssa', 'ifnotpresent')) return true;
  const settings = ['ssa', 'reconcile'].map((name) =>
    annotationOf(object.value, `kustomize.toolkit.fluxcd.io/${name}`),
  );
  return holdsPlaceholder(settings);
}
