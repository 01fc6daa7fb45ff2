import { LineIndex, type TextPosition } from './text-position.js';

export type ImagePart = 'tag' | 'name' | 'digest';

export interface PolicyReference {
  readonly namespace: string;
  readonly name: string;
  /** Absent for the whole image reference. */
  readonly part?: ImagePart;
}

/** The position is that of the comment's `#`. */
export interface Marker extends TextPosition {
  readonly reference: string;
}

const PARTS: readonly string[] = ['tag', 'name', 'digest'] satisfies ImagePart[];
const FORM = 'namespace:name, with :tag, :name or :digest after it for a part of the image';
const NAMESPACE = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/;
const OBJECT_NAME = /^[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?$/;
// A namespace, a name and ":digest" at their longest.
const MAX_REFERENCE_LENGTH = 63 + 1 + 253 + 7;

const isPart = (text: string): text is ImagePart => PARTS.includes(text);

/** Reads Flux's marker form, `namespace:name[:tag|name|digest]`. An error says what to write instead. */
export function parsePolicyReference(text: string): PolicyReference | { error: string } {
  if (text.length > MAX_REFERENCE_LENGTH) return { error: `the policy reference is too long; write ${FORM}` };
  const reference = exactReference(text);
  if (reference) return reference;

  const repaired = (findMarkers(`# ${text.replace(/^\s*#/, '')}`)[0]?.reference ?? text)
    .replace(/[\s"']/g, '')
    .replaceAll('/', ':')
    .replace(/(?<!:):+$/, '')
    .toLowerCase();
  const wrong = `${JSON.stringify(text)} is not a policy reference`;
  if (exactReference(repaired)) return { error: `${wrong}; write "${repaired}"` };

  const [namespace = '', name, part, ...rest] = repaired.split(':');
  if (name === undefined && OBJECT_NAME.test(namespace)) {
    return { error: `${JSON.stringify(text)} lacks the policy's namespace; write "NAMESPACE:${namespace}"` };
  }
  if (part !== undefined && rest.length === 0 && exactReference(`${namespace}:${name}`)) {
    return { error: `${JSON.stringify(part)} is not a part of an image; write tag, name or digest, or leave it out` };
  }
  return { error: `${wrong}; write ${FORM}` };
}

function exactReference(text: string): PolicyReference | undefined {
  const [namespace = '', name = '', part, ...rest] = text.split(':');
  if (rest.length > 0 || !NAMESPACE.test(namespace) || !OBJECT_NAME.test(name)) return undefined;
  if (part === undefined) return { namespace, name };
  return isPart(part) ? { namespace, name, part } : undefined;
}

export const MARKER_KEY = '"$imagepolicy"';

// Flux reads the whole comment as JSON, so nothing may follow the brace. Bounded, to stay linear on any text.
const MARKER =
  /#[ \t]{0,80}\{[ \t]{0,80}"\$imagepolicy"[ \t]{0,80}:[ \t]{0,80}"([^"\r\n]{0,400})"[ \t]{0,80}\}(?=[ \t]*(?:[\r\n]|$))/g;

/** Every `# {"$imagepolicy": "..."}` that ends a line, whether or not YAML would read it as a comment. */
export function findMarkers(text: string): Marker[] {
  if (!text.includes(MARKER_KEY)) return [];
  const lines = new LineIndex(text);
  return Array.from(text.matchAll(MARKER), ({ 1: reference = '', index }) => ({
    reference,
    ...lines.positionOf(index),
  }));
}
