import { readDocument } from './document.js';
import { forEachMap, type Mapping, repeatedPairs, type YamlNode } from './nodes.js';
import { scalarType } from './scalar-type.js';

// The keys that kustomize reads and then cannot print, in the first document of a text.

export function repeatedKeyIn(text: string): YamlNode | undefined {
  return mapsIn(text).flatMap((map) => [...(repeatedPairs(map) ?? [])])[0]?.key;
}

/** Such as the number in `9000: web`. */
export function untextualKeyIn(text: string): YamlNode | undefined {
  const keys = mapsIn(text).flatMap(({ pairs }) => pairs.map(({ key }) => key));
  return keys.find((key) => key.type === 'scalar' && scalarType(key, 'go-yaml-v3') !== 'string');
}

function mapsIn(text: string): Mapping[] {
  const maps: Mapping[] = [];
  try {
    forEachMap(readDocument(text.replaceAll('\r\n', '\n'), { dialect: 'go-yaml-v3' }).root, (map) => maps.push(map));
  } catch {
    // What cannot be read shows no key.
  }
  return maps;
}
