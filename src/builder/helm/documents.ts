import { annotationOf } from '../../flux/metadata.js';
import { idOf } from '../../model/object-id.js';
import type { Rendering } from '../../model/release.js';
import { splitDocuments, tryYamlToJson } from '../../syntax/go-yaml/to-json.js';
import type { Json, JsonObject } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import type { Chart } from '../charts/chart.js';
import type { Helms } from './version.js';

export const HOOK = 'helm.sh/hook';

/** One YAML document of Helm's output. */
export interface HelmDocument extends Pick<Rendering, 'template' | 'role'> {
  readonly text: string;
}

/** Only what may be a hook is parsed, since kustomize will print the rest anew. */
export function documentsIn(output: string, chart: Chart, helms: Helms): HelmDocument[] {
  let template = '';
  const documents = splitDocuments(output).flatMap((printed): HelmDocument | [] => {
    // Helm adds that to each. It would become part of a text that ends the document.
    const text = printed.replace(/\n$/, '');
    // A file of `crds/` may hold several, under one heading.
    template = /^# Source: (.*)/.exec(text)?.[1] ?? template;
    if (!/^\s*[^\s#]/m.test(text)) return [];
    const isDefinition = /^[^/]+\/(?:charts\/[^/]+\/)*crds\//.test(template);
    const isHook = text.includes(HOOK) && annotationOf(readLeniently(text), HOOK) !== undefined;
    return { template, text, role: isDefinition ? 'definition' : isHook ? 'hook' : 'resource' };
  });
  return withEndsAsInFlux(documents, chart, helms);
}

/** A text in a block that ends its document has that document's last line breaks. */
function withEndsAsInFlux(documents: readonly HelmDocument[], chart: Chart, { own, flux }: Helms): HelmDocument[] {
  const last = documents.findLast(({ role }) => role === 'resource');
  const lastOfTemplates = new Map(documents.map((one) => [one.template, one]));
  const endsLine = (document: HelmDocument): boolean =>
    lastOfTemplates.get(document.template) !== document ||
    /(?<!-\}\}\s*)\n$/.test(chart.textAt(chart.pathOf(document.template)));
  return documents.map((document) => {
    if (document.role === 'definition') return document;
    // Helm 3 ends each in one line break.
    if (flux.major === 3) return { ...document, text: `${document.text.trimEnd()}\n` };
    // Of Helm 4's, `helm template` trims only the last resource. The template has to tell how it ended.
    const isTrimmed = own.major === 3 || document === last;
    return isTrimmed && endsLine(document) ? { ...document, text: `${document.text}\n` } : document;
  });
}

/** The documents as files for kustomize. One that may end within a text, with no line break, ends its file. */
export function asFiles(documents: readonly HelmDocument[]): string[] {
  const files = [''];
  for (const { text } of documents) {
    const mayEndInText = !text.endsWith('\n') && /[|>][+\d]*[ \t]*\r?\n/.test(text);
    files.push(`${files.pop()}---\n${text}${mayEndInText || text.endsWith('\n') ? '' : '\n'}`);
    if (mayEndInText) files.push('');
  }
  return files;
}

/** Null where it is no YAML. */
export function readLeniently(text: string): Json {
  return tryYamlToJson(text) ?? null;
}

/** Finds the document that an object was before post-rendering. */
export function documentFinder(documents: readonly HelmDocument[]): (value: JsonObject) => HelmDocument | undefined {
  const byKind = new Map<string, HelmDocument[]>();
  for (const document of documents) append(byKind, /^kind:\s*["']?(\w+)/m.exec(document.text)?.[1] ?? '', document);
  const names = new Map<HelmDocument, string>();
  const nameIn = (document: HelmDocument): string => {
    if (!names.has(document)) names.set(document, idOf(readLeniently(document.text)).name);
    return names.get(document) ?? '';
  };
  return (value) => {
    const { kind, name } = idOf(value);
    const ofKind = byKind.get(kind) ?? documents;
    const candidates = ofKind.filter(({ text }) => text.includes(name));
    if (candidates.length < 2) return candidates[0] ?? ofKind[0];
    const byLine = candidates.filter(({ text }) => text.includes(`\n  name: ${name}\n`));
    return byLine.length === 1 ? byLine[0] : candidates.find((document) => nameIn(document) === name);
  };
}
