import { annotationOf } from '../../flux/metadata.js';
import type { Rendering } from '../../model/release.js';
import { splitDocuments, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import type { JsonObject } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { keyOfValue } from '../object-index.js';

export const HOOK = 'helm.sh/hook';

/** One YAML document of Helm's output. */
export interface HelmDocument extends Pick<Rendering, 'template' | 'role'> {
  readonly text: string;
}

/** Only what may be a hook is parsed, since kustomize will print the rest anew. */
export function documentsIn(output: string): HelmDocument[] {
  let template = '';
  return splitDocuments(output).flatMap((text) => {
    // A file of `crds/` may hold several, under one heading.
    template = /^# Source: (.*)/.exec(text)?.[1] ?? template;
    if (!/^\s*[^\s#]/m.test(text)) return [];
    const isDefinition = /^[^/]+\/(?:charts\/[^/]+\/)*crds\//.test(template);
    const isHook = text.includes(HOOK) && annotationOf(readLeniently(text), HOOK) !== undefined;
    return { template, text, role: isDefinition ? 'definition' : isHook ? 'hook' : 'resource' };
  });
}

/** Null where it cannot be read. */
export function readLeniently(text: string): ReturnType<typeof yamlToJson> {
  try {
    return yamlToJson(text);
  } catch {
    return null;
  }
}

/** Finds the document that an object was before post-rendering. */
export function documentFinder(documents: readonly HelmDocument[]): (value: JsonObject) => HelmDocument | undefined {
  const byKind = new Map<string, HelmDocument[]>();
  for (const document of documents) append(byKind, /^kind:\s*["']?(\w+)/m.exec(document.text)?.[1] ?? '', document);
  const names = new Map<HelmDocument, string>();
  const nameIn = (document: HelmDocument): string => {
    if (!names.has(document)) names.set(document, keyOfValue(readLeniently(document.text)).name);
    return names.get(document) ?? '';
  };
  return (value) => {
    const { kind, name } = keyOfValue(value);
    const ofKind = byKind.get(kind) ?? documents;
    const candidates = ofKind.filter(({ text }) => text.includes(name));
    if (candidates.length < 2) return candidates[0] ?? ofKind[0];
    const byLine = candidates.filter(({ text }) => text.includes(`\n  name: ${name}\n`));
    return byLine.length === 1 ? byLine[0] : candidates.find((document) => nameIn(document) === name);
  };
}
