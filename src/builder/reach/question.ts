import { postBuildOf } from '../../flux/post-build.js';
import { isSet } from '../../flux/view.js';
import { PLACEHOLDER } from '../../model/build.js';
import type { ObjectId } from '../../model/object-id.js';
import { type Outline, startsOf } from '../cluster/outline.js';
import type { JsonObject } from '../../syntax/json.js';

/** A part that has not been built. */
export interface Candidate {
  readonly definition: JsonObject;
  readonly outline: Outline;
}

/** Something that a rule or a plan needs to know of the rest of the cluster. Each part that may hold the answer is built. */
export interface Question {
  /** The same question is asked once. */
  readonly key: string;
  readonly kustomization?: (candidate: Candidate) => boolean;
  readonly release?: (candidate: Candidate) => boolean;
  /** A release answers it if its chart, which is fetched for that, may define kinds of this API group. */
  readonly group?: string;
}

export function whoMakes(id: ObjectId): Question {
  return {
    key: `makes ${id.kind} ${id.name}`,
    kustomization: ({ outline }) => outline.mayMake(id),
    release: ({ outline }) => outline.mayMake(id),
  };
}

/** For an object that no manifest is. A controller or a chart may make it, also by adding a word to a name. */
export function whoLeadsTo({ kind, name }: ObjectId): Question {
  const mayLead = ({ outline: { text } }: Candidate): boolean =>
    kind === 'Namespace'
      ? text.includes('createNamespace') && text.mayName(name)
      : startsOf(name).some((start) => text.mayName(start));
  return { key: `leads to ${kind} ${name}`, kustomization: mayLead };
}

/** What a reference to it must hold. A generator's pattern leaves only the kind. */
export function wordFor({ kind, name }: ObjectId): string {
  return kind === 'ExternalArtifact' && name.includes(PLACEHOLDER) ? kind : name;
}

export function whoNames(name: string): Question {
  return { key: `names ${name}`, kustomization: ({ outline }) => outline.text.mayName(name) };
}

/** The Kustomizations with a release, and with one of these texts. */
export function whoReleases(...texts: string[]): Question {
  const isMeant = ({ outline }: Candidate): boolean =>
    outline.mayMakeKind('HelmRelease') && texts.some((text) => outline.text.includes(text));
  return { key: `releases ${JSON.stringify(texts)}`, kustomization: isMeant };
}

/** The Kustomizations with a release that may take its chart from a source of this kind, with this word in its name. */
export function whoReleasesFrom(kind: string, word: string): Question {
  const { key, kustomization } = whoReleases(word);
  return {
    key: `${key} from ${kind}`,
    kustomization: (candidate) => candidate.outline.text.includes(kind) && kustomization?.(candidate) === true,
  };
}

export function whoUsesVariable(name: string, { isDefinedHere }: { isDefinedHere: boolean }): Question {
  return {
    key: `uses ${name} ${isDefinedHere}`,
    kustomization: ({ definition, outline }) =>
      isSet(postBuildOf(definition)) !== isDefinedHere && outline.text.includes(`\${${name}`),
  };
}
