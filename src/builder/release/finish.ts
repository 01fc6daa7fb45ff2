import { annotationOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { assumedFlux, fluxDoes } from '../../flux/versions/flux.js';
import { asObject } from '../../flux/views/common.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { typeOf } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import { RENDER_DOUBTS } from '../../model/doubt.js';
import type { BuiltRelease, Rendering } from '../../model/release.js';
import { isObject, type JsonObject, objectAt } from '../../syntax/json.js';
import { isDefinition } from '../api/definitions.js';
import type { Known } from '../cluster/known.js';
import type { AddedTypes } from '../helm/api-list.js';
import { HOOK } from '../helm/documents.js';
import type { Manifests } from './hooks.js';
import type { Draft } from './render.js';

// What Flux and Helm do after the post-renderers: they choose what to apply, and add a namespace and their labels.

const ORIGIN = 'helm.toolkit.fluxcd.io';

export function finishRelease(draft: Draft, { types, fluxVersion }: Known): BuiltRelease {
  const { manifests, doubtAbout, fileOf, ...facts } = draft;
  const { definition } = facts;
  const objects: BuiltObject[] = [];
  const release: BuiltRelease = { ...facts, objects };
  for (const manifest of manifests) {
    const template = manifest.document?.template ?? '';
    const events = annotationOf(manifest.value, HOOK);
    const role = roleOf(manifest.document?.role, events);
    if (role === 'definition' && !isTaken(manifest.value, definition.value, fluxVersion)) continue;
    if (role === 'hook' && !isRun(manifest.value, events ?? '', definition.value)) continue;
    const isOfInstall = role !== 'hook' || /install|upgrade|test/.test(events ?? '');
    const doubt = isOfInstall ? doubtAbout(template) : RENDER_DOUBTS.rareHook;
    objects.push({
      value: withMetadata(manifest, role, definition.value, types),
      applier: definition.applier,
      file: undefined,
      patches: manifest.patches,
      encrypted: false,
      substitution: undefined,
      rendering: { release, template, role, doubt, file: fileOf(template) },
    });
  }
  return release;
}

/** A post-renderer may have made a hook of it, or taken that away. */
function roleOf(rendered: Rendering['role'] | undefined, events: string | undefined): Rendering['role'] {
  if (rendered === 'definition') return rendered;
  return events === undefined ? 'resource' : 'hook';
}

/** For an object in a chart's `crds/`. Flux's own option is `crds`; it has long ceased to read `skipCRDs`. */
function isTaken(value: JsonObject, release: JsonObject, fluxVersion: string | undefined): boolean {
  const { install, upgrade } = asRelease(release).spec;
  const flux = assumedFlux(fluxVersion);
  if (!isDefinition(value) && fluxDoes('takesOnlyDefinitionsFromCrds', flux) === 'yes') return false;
  const isSkipped = install.crds === 'Skip' || (install.skipCRDs && fluxDoes('ignoresSkipCrds', flux) === 'no');
  return !isSkipped || /^Create/.test(upgrade.crds ?? '');
}

/** Whether any of a hook's events runs it. */
function isRun(hook: JsonObject, events: string, release: JsonObject): boolean {
  const { install, upgrade, rollback, uninstall, test } = asRelease(release).spec;
  const actions = Object.entries({ install, upgrade, rollback, delete: uninstall });
  const namesOf = (exclude: boolean): unknown[] =>
    test.filters.filter((filter) => (filter.exclude ?? false) === exclude).map(({ name }) => name);
  const [wanted, unwanted] = [namesOf(false), namesOf(true)];
  const isWanted = (wanted.length === 0 || wanted.includes(nameOf(hook))) && !unwanted.includes(nameOf(hook));
  return events.split(',').some((event) => {
    if (event.includes('test')) return test.enable && isWanted;
    return !actions.some(([word, { disableHooks }]) => event.includes(word) && disableHooks);
  });
}

function withMetadata(
  { value, isPostRendered }: Manifests['objects'][number],
  role: Rendering['role'],
  release: JsonObject,
  types: AddedTypes,
): JsonObject {
  const target = releaseTargetOf(release);
  const own = asObject(value).metadata;
  const common = isPostRendered ? asRelease(release).spec.commonMetadata : undefined;
  const origin = { [`${ORIGIN}/name`]: nameOf(release), [`${ORIGIN}/namespace`]: namespaceOf(release) };
  const labels = {
    ...own.labels,
    ...common?.labels,
    ...((isPostRendered || role === 'definition') && origin),
    ...(role === 'resource' && { 'app.kubernetes.io/managed-by': 'Helm' }),
  };
  const annotations = {
    ...own.annotations,
    ...common?.annotations,
    ...(role === 'resource' && {
      'meta.helm.sh/release-name': target.name,
      'meta.helm.sh/release-namespace': target.namespace,
    }),
  };

  const metadata: JsonObject = { ...objectAt(value, 'metadata') };
  for (const [key, entries] of Object.entries({ labels, annotations })) {
    // One of a wrong type stays, for a rule to report.
    if (Object.keys(entries).length > 0 && isObject(metadata[key] ?? {})) metadata[key] = entries;
  }
  if (types.isNamespaced(typeOf(value))) metadata.namespace ||= target.namespace;
  else delete metadata.namespace;
  return { ...value, metadata };
}
