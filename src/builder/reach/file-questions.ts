import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import { nameOf } from '../../flux/metadata.js';
import type { RepositoryFile } from '../../model/build.js';
import type { WrittenFiles } from '../../model/change.js';
import { isBelow, mayHoldKustomization } from '../../rules/changes/change-not-built.js';
import { once, oncePer } from '../../syntax/memoize.js';
import { chartFilesAt, chartFoldersIn } from '../charts/chart-files.js';
import type { Files } from '../files.js';
import { makesFluxObjects } from '../release/outline.js';
import type { Base } from '../repository.js';
import { plainArtifactOf } from '../sources.js';
import { ABOUT_FLUX } from './object-questions.js';
import { type Candidate, type Question, whoReleases } from './question.js';

// These decide which files a source has.
const SHAPES_SOURCES = ['.sourceignore', '.gitmodules'];
const AUTOMATION = 'ImageUpdateAutomation';
const MARKER = '$imagepolicy';

/** The files that differ between the two sides of a change. */
export class ChangedFiles {
  readonly paths: ReadonlySet<string>;
  /** Of both sides. */
  private readonly files: ReadonlySet<RepositoryFile>;
  /** Only then can a part of the old side have read a file that the new side gives no sign of. */
  readonly hasRemovals: boolean;
  readonly reachesEverything: boolean;
  private readonly manifests = once(() =>
    [...this.files].filter(({ path }) => /\.ya?ml$/.test(path)).map((file) => file.read()),
  );

  constructor(
    { changedPaths, edits }: Pick<Base, 'changedPaths' | 'edits'>,
    readonly sides: readonly [before: Files, after: Files],
    readonly isNewCommit: boolean,
    /** The folders of `--source` on both sides, by `KIND/NAMESPACE/NAME`. */
    readonly given: readonly (readonly [string, Files])[],
  ) {
    const all = [...changedPaths];
    this.paths = changedPaths;
    this.files = new Set(edits.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
    this.hasRemovals = edits.some(({ after }) => !after);
    this.reachesEverything = all.some((path) => SHAPES_SOURCES.includes(posix.basename(path)));
  }

  written(): WrittenFiles {
    const [before, after] = this.sides;
    const written = [...this.paths].flatMap((path) => after.regular.get(path) ?? []);
    const added = [...this.paths].filter((path) => !before.regular.has(path));
    return { written, added: added.flatMap((path) => after.regular.get(path) ?? []) };
  }

  /** Whether a manifest among them has this text. */
  includes(text: string): boolean {
    return this.manifests().some((content) => content.includes(text));
  }

  hasAnyOf(files: Iterable<RepositoryFile>): boolean {
    for (const file of files) if (this.files.has(file)) return true;
    return false;
  }
}

/** Which Kustomizations may hold something that reads a changed file, or that every rule goes by. */
export const questionsOnFiles = oncePer((changed: ChangedFiles): Question[] => {
  const names = [...changed.paths].map((path) => posix.basename(path));
  const mayBeIndirect: Question = {
    key: 'passes files on',
    kustomization: ({ outline }) =>
      outline.mayMakeKind('HelmChart') ||
      outline.mayMakeKind('ArtifactGenerator') ||
      (outline.mayMakeKind('GitRepository') && outline.text.includes('include')),
  };
  const listsFile: Question = {
    key: 'lists a values file',
    kustomization: ({ outline: { text } }) => text.includes('valuesFile') && names.some((name) => text.includes(name)),
  };
  return [
    { key: 'leads on', kustomization: ({ outline }) => outline.mayLeadOn, release: ({ outline }) => outline.mayLeadOn },
    {
      key: 'tells of Flux',
      kustomization: ({ outline }) => ABOUT_FLUX.test(outline.text.whole),
      release: hasFeatureGate,
    },
    mayBeIndirect,
    listsFile,
    ...onMarkers(changed),
    ...changed.written().added.filter(mayHoldKustomization).map(whoListsAbove),
    whoReleases(
      ...chartsToFollow(changed),
      ...changedSourcesOf(changed),
      ...names.filter((name) => name.endsWith('.tgz')),
    ),
    ...(changed.isNewCommit ? [whoReleases('Revision')] : []),
  ];
});

/** An added Kustomization that nothing reads may belong in a list further up. */
function whoListsAbove(added: RepositoryFile): Question {
  const isAbove = (file: RepositoryFile): boolean =>
    KUSTOMIZATION_FILES.includes(posix.basename(file.path)) && isBelow(added, file);
  return { key: `lists ${added.path}`, kustomization: ({ outline }) => [...outline.files].some(isAbove) };
}

/** The names of the sources whose `--source` folder the change edits. */
function changedSourcesOf(changed: ChangedFiles): string[] {
  return changed.given
    .filter(([, files]) => changed.hasAnyOf(files.regular.values()))
    .map(([id]) => posix.basename(id));
}

/** A chart of the checkout may set it in its own files. */
function hasFeatureGate({ definition, outline }: Candidate): boolean {
  return (
    nameOf(definition).includes('flux') && [...outline.files].some((file) => file.read().includes('StrictPostBuild'))
  );
}

/** A marker is judged by the namespaces that have an ImageUpdateAutomation. */
function onMarkers(changed: ChangedFiles): Question[] {
  const hasAutomation = changed.includes(AUTOMATION);
  if (!hasAutomation && !changed.includes(MARKER)) return [];
  const isMeant = ({ outline }: Candidate): boolean =>
    outline.mayMakeKind(AUTOMATION) || (hasAutomation && outline.text.includes(MARKER));
  return [{ key: 'markers', kustomization: isMeant }];
}

/** The folder names of the charts that have changed, or that make Flux's objects. The root's is in every text. */
function chartsToFollow(changed: ChangedFiles): string[] {
  const folders = changed.sides.flatMap((side) => {
    const artifact = plainArtifactOf(side);
    return chartFoldersIn(artifact).filter((folder) => {
      const { files } = chartFilesAt(artifact, folder);
      return changed.hasAnyOf(files) || files.some(isFluxTemplate);
    });
  });
  return [...new Set(folders.map((folder) => (folder === '.' ? '' : posix.basename(folder))))];
}

const isFluxTemplate = oncePer((file: RepositoryFile) => makesFluxObjects(file.read().toString()));

/** A patch or an image that two builds share may have been for the one that no longer reads it. */
export function whoElseReads(dropped: RepositoryFile): Question | undefined {
  if (!KUSTOMIZATION_FILES.includes(posix.basename(dropped.path))) return undefined;
  return { key: `reads ${dropped.path}`, kustomization: ({ outline }) => outline.files.has(dropped) };
}
