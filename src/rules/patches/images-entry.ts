import type { ObjectRule } from '../../model/rule.js';
import { type JsonObject, stringAt } from '../../syntax/json.js';
import { imagePatternError } from '../../syntax/patch/target-pattern.js';
import { PATCHED_KINDS, kustomizeInputOf } from './entries.js';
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
      const name = stringAt(image, 'name') ?? '';
      const error = subject.fromFile && isPlaceholder(name) ? undefined : imagePatternError(name);
      if (error) {
        const message = `kustomize reads ${quote(name)} as an RE2 expression, and crashes on it (${error}); write the image's name`;
        yield { field: [...field, 'name'], message, evidence: name };
      }
      for (const [key, message] of doubtsAbout(image)) yield { field: [...field, key], message, doubtful: true };
    }
  },
};

function* doubtsAbout(image: JsonObject): Iterable<[string, string]> {
  // A Kustomization substitutes its variables after the build.
  const [newName, newTag, digest] = ['newName', 'newTag', 'digest'].map((key) => {
    const text = stringAt(image, key) ?? '';
    return isPlaceholder(text) ? '' : text;
  });
  if (image.name === '') yield ['name', "an empty name matches no image; write the image's name without its tag"];
  if (!image.newName && !image.newTag && !image.digest)
    yield ['name', 'the entry changes nothing; add newName, newTag or digest'];
  if (newName && /[:@]/.test(newName.slice(newName.lastIndexOf('/') + 1))) {
    yield ['newName', "kustomize puts the image's tag after newName; move the tag to newTag, or the digest to digest"];
  }
  if (newTag && !TAG.test(newTag)) {
    yield [
      'newTag',
      `${quote(newTag)} is not an image tag; ${DIGEST.test(newTag) ? 'move it to digest' : 'write only the part after the colon'}`,
    ];
  }
  if (digest && !DIGEST.test(digest))
    yield ['digest', `${quote(digest)} is not a digest; write sha256: and 64 hexadecimal digits`];
}
