import { stringify } from 'yaml';
import type { BuiltObject, Spot } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import { FOR_GO } from '../../syntax/go-yaml/printing.js';
import { type FieldPath, type JsonObject, listAt, stringAt, valueAt } from '../../syntax/json.js';

// As Go prints an object. The indentation matters to `nindent`, and the quotes to what an action's result becomes.
const AS_GO = { ...FOR_GO, indentSeq: false, singleQuote: true, sortMapEntries: true };

/** An entry of `resources`, or a `resourcesTemplate`. */
export interface Template {
  readonly set: BuiltObject;
  readonly field: FieldPath;
  readonly text: string;
  /** Its position in `steps`; 0 without those. */
  readonly step: number;
}

/** In the order of precedence. */
export function templatesOf(set: BuiltObject): Template[] {
  const steps = listAt(set.value, 'spec', 'steps').map((_, step) => ['spec', 'steps', step]);
  return (steps.length > 0 ? steps : [['spec']]).flatMap((holder, step) => {
    const listed = listAt(set.value, ...holder, 'resources').map((resource, position) => ({
      field: [...holder, 'resources', position],
      text: stringify(resource, AS_GO),
    }));
    const field = [...holder, 'resourcesTemplate'];
    const text = stringAt(set.value, ...field);
    return [...listed, ...(text ? [{ field, text }] : [])].map((one) => ({ ...one, set, step }));
  });
}

export function isText({ field }: Template): boolean {
  return field.at(-1) === 'resourcesTemplate';
}

/** Where a line of the template is written. `excerpt` is a part of that line. */
export function spotOfLine(template: Template, line: number, excerpt?: string): Spot {
  const { set: object, field } = template;
  return isText(template) && line > 0 ? { object, field, line, column: 1, excerpt } : { object, field, excerpt };
}

/** Where a field of an object that the template has made is written, or the nearest one above it. */
export function spotOfField(template: Template, made: JsonObject, inner: FieldPath): Spot {
  const { set: object, field } = template;
  if (!isText(template)) {
    const written = inner.filter((_, at) => valueAt(object.value, ...field, ...inner.slice(0, at + 1)) !== undefined);
    return { object, field: [...field, ...written] };
  }

  // The text is no YAML before it is run, so the keys are looked for one after the other.
  const lines = template.text.split('\n');
  const document = documentOf(made, lines);
  let at = document.start;
  let column = -1;
  for (const key of inner.filter((step) => typeof step === 'string')) {
    const columnOf = (line = ''): number => line.search(/[^\s-]/);
    const isKey = (line: string, position: number): boolean =>
      position >= at && columnOf(line) > column && line.startsWith(`${key}:`, columnOf(line));
    const found = lines.slice(0, document.end).findIndex(isKey);
    if (found === -1) break;
    at = found;
    column = columnOf(lines[found]);
  }
  return { object, field, line: at + 1, column: Math.max(column, 0) + 1 };
}

/** The lines of the document that is most like the object, by its kind and the fixed parts of its name. */
function documentOf(made: JsonObject, lines: readonly string[]): { start: number; end: number } {
  const { kind, name } = idOf(made);
  const starts = [0, ...lines.flatMap((line, position) => (line.startsWith('---') ? position + 1 : []))];
  const documents = starts.map((start, position) => {
    const end = starts[position + 1] ?? lines.length;
    const text = lines.slice(start, end).join('\n');
    const parts = (/\bname: *["']?(.*?)["']?$/m.exec(text)?.[1] ?? '').split(/<<.*?>>/);
    const likeness = parts.every((part) => name.includes(part)) ? parts.join('').length + 1 : 0;
    return { start, end, score: /^kind: *["']?(\w*)/m.exec(text)?.[1] === kind ? likeness + 1000 : likeness };
  });
  return documents.reduce((best, one) => (one.score > best.score ? one : best));
}
