import { fieldOf } from '../../flux/view.js';
import type { RelatedRule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { dataOf } from './referenced-data.js';
import { rootOf } from './values-document.js';
import { valuesReferencesOf } from './values-references.js';

export const valuesDataMisread: RelatedRule = {
  id: 'values-data-misread',
  summary: "Helm's --set syntax changes or refuses the data that a targetPath places",
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'data',
  *check(subject) {
    for (const reference of valuesReferencesOf(subject)) {
      const { target } = reference;
      const data = target && !reference.literal ? dataOf(subject, reference) : undefined;
      if (!target || !data) continue;
      const message = isStructured(data) && !takesText(target) ? AS_ONE_STRING : misreading(data);
      if (message) yield { field: fieldOf(reference.entry, 'targetPath'), message };
    }
  },
};

const AS_ONE_STRING = 'the data is YAML but arrives as one string; drop targetPath and nest the keys in the data';

// Flow collections are left out: `{a,b}` is Helm's own list.
function isStructured(data: string): boolean {
  if (/^\s*[{[]/.test(data)) return false;
  const type = rootOf(data)?.type;
  return type === 'map' || type === 'list';
}

/** A key such as `app.yaml` holds a file, which the chart wants as text. */
function takesText(target: FieldPath): boolean {
  return /\.\w+$/.test(String(target.at(-1)));
}

function misreading(data: string): string | undefined {
  // Flux strips enclosing quotes, which protect nothing.
  const text = /^(['"]).*\1$/s.test(data) ? data.slice(1, -1) : data;
  const syntax = text.replace(/\\[\\,{}[\].=]/g, '_');

  if (syntax.startsWith('{')) {
    const isList = syntax.indexOf('}') === syntax.length - 1 && !/"\s*:|:\s/.test(syntax);
    if (!isList) return 'Helm reads data that starts with "{" as a list; escape "{" and each "," with a backslash';
  } else if (syntax.includes(',')) {
    return 'Helm ends the value at a comma and reads the rest as another key; write each comma of the data as "\\,"';
  }
  if (syntax.includes('\\')) return 'Helm drops a backslash from the data; double it';
  if (/^[^\n]+\n$/.test(text)) return 'the data ends in a newline, which becomes part of the value; write "|-" for "|"';
  return undefined;
}
