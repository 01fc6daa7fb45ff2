import type { ObjectRule } from '../../model/rule.js';
import type { JsonObject } from '../../syntax/json.js';
import { imagePatternError } from '../../syntax/patch/target-pattern.js';
import { asImage, kustomizeInputOf, PATCHED_KINDS } from './entries.js';
import { isPlaceholder } from './target.js';
import { quote } from './wording.js';

// The digest after a tag is common, and works.
const TAG = /^\w[\w.-]{0,127}(?:@[a-z0-9]+:[\da-f]{32,})?$/;
const DIGEST = /^[a-z0-9]+:[\da-f]{32,}$/;

export const imagesEntry: ObjectRule = {
  id: 'images-entry',
  summary: 'An images entry needs a name that compiles, and should give a valid image',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  *check(subject) {
    for (const { field, image } of kustomizeInputOf(subject).images) {
      const { name = '' } = asImage(image);
      const error = subject.fromFile && isPlaceholder(name) ? undefined : imagePatternError(name);
      if (error) {
        const message = `kustomize reads ${quote(name)} as an RE2 expression, and crashes on it (${error}); write the image's name`;
        yield { field: [...field, 'name'], message, evidence: name };
      }
      for (const [key, message] of doubtsAbout(image)) yield { field: [...field, key], message, doubtful: true };
    }
  },
};

// A Kustomization substitutes its variables after the build.
const isFinal = (text: string | undefined): text is string => !!text && !isPlaceholder(text);

function* doubtsAbout(image: JsonObject): Iterable<[string, string]> {
  const { newName, newTag, digest } = asImage(image);
  if (image.name === '') yield ['name', "an empty name matches no image; write the image's name without its tag"];
  if (!image.newName && !image.newTag && !image.digest)
    yield ['name', 'the entry changes nothing; add newName, newTag or digest'];
  if (isFinal(newName) && /[:@]/.test(newName.slice(newName.lastIndexOf('/') + 1))) {
    yield ['newName', "kustomize puts the image's tag after newName; move the tag to newTag, or the digest to digest"];
  }
  if (isFinal(newTag) && !TAG.test(newTag)) {
    const fix = DIGEST.test(newTag) ? 'move it to digest' : 'write only the part after the colon';
    yield ['newTag', `${quote(newTag)} is not an image tag; ${fix}`];
  }
  if (isFinal(digest) && !DIGEST.test(digest))
    yield ['digest', `${quote(digest)} is not a digest; write sha256: and 64 hexadecimal digits`];
}
