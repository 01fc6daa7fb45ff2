import { imagesIn, repositoryOfImage } from '../../flux/container-images.js';
import { kindOf } from '../../flux/kinds.js';
import { fieldOf, listOf, shape, text } from '../../flux/view.js';
import { type BuiltKustomization, holdsPlaceholder, type Place } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import { someOf } from '../../syntax/lists.js';
import { nearest } from '../../syntax/nearest.js';
import { stringsHolding } from '../../syntax/strings.js';
import { decodeText } from '../../syntax/text.js';
import { keyOfFile } from '../references/unlisted-files.js';

const images = listOf(shape({ name: text, newName: text, newTag: text, digest: text }));
const asConfig = shape({ images }).view;
const asApplier = shape({ spec: shape({ images }) }).view;

/** One of `images`, in a kustomization.yaml or a Flux Kustomization. */
interface Entry {
  readonly place: Place;
  readonly name: string;
  /** The image's name after it. */
  readonly result: string;
  readonly setsVersion: boolean;
}

export const imageSelectsNothing: BuildRule = {
  id: 'image-selects-nothing',
  summary: "An entry of a kustomization's images sets the tag of an image that no object has",
  severity: 'warn',
  needs: 'build',
  looksAt: 'kustomizations',
  isFallback: true,
  *check({ kustomizations }) {
    // An entry may be shared, by a file or by a parent's patch, and is for whichever build has the image.
    if (kustomizations.some(({ state }) => state !== 'built')) return;
    const builds = kustomizations.map((kustomization) => ({ kustomization, entries: entriesOf(kustomization) }));
    const settled = new Set<string>();
    for (const { kustomization, entries } of builds) {
      for (const entry of entries) if (mayApply(entry, entries, kustomization)) settled.add(keyOf(entry));
    }
    for (const { kustomization, entries } of builds) {
      for (const entry of entries) {
        // A list of mirrors often names more images than are in use.
        if (!entry.setsVersion || settled.has(keyOf(entry))) continue;
        settled.add(keyOf(entry));
        const message = `no container has this image, so the entry does nothing; ${adviceOn(entry, kustomization)}`;
        yield { ...entry.place, message };
      }
    }
  },
};

function entriesOf({ value, definition, folders }: BuiltKustomization): Entry[] {
  const inFiles = folders.flatMap(({ config: file }) => {
    const bytes = file.read();
    const written = bytes.includes('images') ? objectsIn(decodeText(bytes))?.[0] : undefined;
    return asConfig(written).images.map((image) => ({ image, place: { file } }));
  });
  const inSpec = definition
    ? asApplier(value).spec.images.map((image) => ({ image, place: { object: definition } }))
    : [];
  return [...inFiles, ...inSpec].map(({ image, place }) => ({
    place: { ...place, field: fieldOf(image, 'name') },
    name: image.name ?? '',
    result: image.newName || image.name || '',
    setsVersion: Boolean(image.newTag || image.digest),
  }));
}

function keyOf({ place: { file }, name }: Entry): string {
  return `${file ? keyOfFile(file) : ''} ${name}`;
}

function mayApply(entry: Entry, all: readonly Entry[], { objects }: BuiltKustomization): boolean {
  const { name, result } = entry;
  // kustomize reads the name as a pattern, and a variable in it is gone from the finished objects.
  if (/[*+?|([\\$]/.test(name + result) || holdsPlaceholder([name, result])) return true;
  const isRenamedAgain = all.some((other) => other !== entry && other.name === result && other.result !== result);
  if (isRenamedAgain || objects.some(({ encrypted, value }) => encrypted && value.kind !== 'Secret')) return true;
  // A transformer's configuration may name any field, so every text with a tag or digest counts.
  const repository = repositoryOfImage(result);
  const isImage = ({ text }: { text: string }): boolean =>
    text !== repository && repositoryOfImage(text) === repository;
  return objects.some(({ value }) => [...stringsHolding(repository, value)].some(isImage));
}

function adviceOn({ name }: Entry, { objects }: BuiltKustomization): string {
  const built = [...new Set(objects.flatMap(({ value }) => imagesIn(value).map(repositoryOfImage)))];
  const meant = built.find((image) => image.endsWith(`/${name}`)) ?? nearest(name, built);
  if (meant) return `write "${meant}"`;
  if (objects.some(({ value }) => kindOf(value) === 'HelmRelease')) {
    return "kustomize does not see what a chart renders, so for that use the release's values or postRenderers";
  }
  return built.length > 0 ? `this build has ${someOf(built)}` : 'remove it';
}
