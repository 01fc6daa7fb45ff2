import { MachineFailed, systemReasonIn } from '../../machine.js';
import { oneLine } from '../../one-line.js';
import type { TemplatePlace, TemplateRefusal } from '../result.js';

const UNPARSABLE = /^parse error (?:at|in) \((.+?)(?::(\d+))?\): ([^]*)/;
const REFUSES = /^execution error at \((.+?):(\d+)(?::\d+)?\): ([^]*)/;
const NO_OBJECT = /^YAML parse error on (.+?): ([^]*)/;
// Helm prints the calls a line each or, where one is a `tpl`, all on one line.
const CALL = /(?:^|template: )((?:(?!template: ).)+?):(\d+):\d+:?\s+executing "[^"]*" at <([^]*?)>:\s+/gm;

/** Throws MachineFailed. */
export function templateRefusalIn(error: string): TemplateRefusal | undefined {
  const unparsable = UNPARSABLE.exec(error);
  if (unparsable) return { type: 'template-unparsable', ...inOneTemplate(unparsable) };
  const refuses = REFUSES.exec(error);
  if (refuses) return { type: 'template-refuses', ...inOneTemplate(refuses) };
  return noObjectIn(error) ?? breakIn(error);
}

function inOneTemplate([, template = '', line = '0', words = '']: readonly string[]): Omit<TemplateRefusal, 'type'> {
  return { place: { template, line: Number(line) }, templates: [template], cause: oneLine(words) };
}

/** Helm's line is one of the output, and not of the template. */
function noObjectIn(error: string): TemplateRefusal | undefined {
  const [, template, words = ''] = NO_OBJECT.exec(error) ?? [];
  if (template === undefined) return undefined;
  const why = words
    .replace(/^error (?:converting YAML to JSON|unmarshaling JSON): (?:yaml: |while decoding JSON: json: )?/, '')
    .replace(/(invalid map key):.*/s, '$1');
  const cause = oneLine(`its output is no valid object, ${why}`);
  return { type: 'template-prints-no-object', place: { template, line: 0 }, templates: [template], cause };
}

function breakIn(error: string): TemplateRefusal | undefined {
  const calls = [...error.matchAll(CALL)];
  // The text that `tpl` is given has no file.
  const places = calls
    .map(([, template = '', line]): TemplatePlace => ({ template, line: Number(line) }))
    .filter(({ template }) => template.includes('/templates/'));
  const place = places.at(-1);
  const innermost = calls.at(-1);
  if (!place || !innermost || calls[0]?.index !== 0) return undefined;

  const [whole, , , expression = ''] = innermost;
  const words = error.slice(innermost.index + whole.length);
  // Of a template's functions, only `lookup` needs the machine: it asks the stand-in for a cluster.
  if (words.startsWith('error calling lookup:') && /\b(?:dial|read|write) tcp /.test(words))
    throw new MachineFailed(`cannot run: ${systemReasonIn(words) ?? 'the stand-in for a cluster does not answer'}`);
  const cause = oneLine(`at ${expression}, ${words.replace(/(range can't iterate over) .*/s, '$1 that value')}`);
  const templates = [...new Set(places.map(({ template }) => template))];
  return { type: 'template-breaks', place, templates, expression, cause };
}
