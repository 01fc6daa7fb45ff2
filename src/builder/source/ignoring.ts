import { shape, text } from '../../flux/view.js';
import { isIgnored, parseIgnorePatterns } from '../../syntax/ignore-patterns.js';
import type { JsonObject } from '../../syntax/json.js';
import { Artifact, IGNORE_FILE } from '../artifact.js';
import type { Files } from '../files.js';

// Any pattern switches the default ones off.
const NOTHING_IGNORED = '!*';

const asIgnoring = shape({
  spec: shape({ ignore: text, prefix: text, layerSelector: shape({ operation: text }) }),
}).view;

/** A layer that is copied is the artifact as it stands. */
export function ignoreRulesOf(source: JsonObject | undefined): string | undefined {
  const { ignore, layerSelector } = asIgnoring(source).spec;
  return layerSelector.operation === 'copy' ? NOTHING_IGNORED : ignore;
}

export function prefixOf(bucket: JsonObject | undefined): string {
  return asIgnoring(bucket).spec.prefix ?? '';
}

/** A bucket has no folders and no default rules, and only its top `.sourceignore` is read. A key keeps its prefix. */
export function bucketArtifactOf({ regular, links }: Files, bucket: JsonObject | undefined): Artifact {
  const texts = [regular.get(IGNORE_FILE)?.read().toString(), ignoreRulesOf(bucket)];
  const patterns = texts.flatMap((one) => parseIgnorePatterns(one ?? ''));
  const prefix = prefixOf(bucket);
  const isTaken = (key: string): boolean => key.startsWith(prefix) && key !== IGNORE_FILE && !isIgnored(patterns, key);
  const taken = new Map([...regular].filter(([key]) => isTaken(key)));
  const whyOmitted = (path: string): string | undefined => {
    const isThere = [...regular.keys(), ...links].some((key) => `${key}/`.startsWith(`${path}/`));
    return isThere ? "it is a link, or the Bucket's prefix or ignore rules leave it out" : undefined;
  };
  return new Artifact({ regular: taken, links: new Set() }, { patterns: [], whyOmitted });
}
