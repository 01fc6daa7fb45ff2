import { textOf } from '../../syntax/go-yaml/nodes.js';
import { isIndex, type Pointer } from '../../syntax/patch/pointers.js';
import { OBJECT, type Schema, schemaBelow } from './field-schemas.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

export const patchPointer = patchTextRule({
  id: 'patch-pointer',
  summary: 'The path and from of an operation must be JSON pointers',
  severity: 'deny',
  inspect({ pointers }, note) {
    for (const pointer of pointers) {
      const { member, node, text } = pointer;
      const fatal = whyInvalid(pointer);
      const message = fatal ?? whyDoubtful(pointer);
      if (message === undefined) continue;
      note({ offset: node.start, message: `${member} ${quote(text)} ${message}`, evidence: text, doubtful: !fatal });
    }
  },
});

function whyInvalid({ text, steps, member, operation }: Pointer): string | undefined {
  if (steps.length > 0) return undefined;
  if (text !== '') return `is not a JSON pointer; write ${quote(fromDotted(text))}`;
  const takesWholeObject = member === 'path' && ['replace', 'test'].includes(textOf(operation.op));
  return takesWholeObject
    ? undefined
    : 'is the whole object, which only replace and test take; write a path such as "/spec"';
}

/** These work on an object that happens to have such a key. */
function whyDoubtful(pointer: Pointer): string | undefined {
  const { text, steps } = pointer;
  if (text === '') return undefined;
  if (!text.startsWith('/')) {
    const slash = text.indexOf('/');
    const meant = /^[.#$]\//.test(text) ? text.slice(slash) : fromDotted(text.slice(0, slash)) + text.slice(slash);
    return `has no leading slash, so kustomize reads it as ${quote(text.slice(slash))}; write ${quote(meant)}`;
  }
  if (/^\/(?:spec|metadata|data)\./.test(text))
    return `names one key with dots in it; write ${quote(fromDotted(text.slice(1)))}`;
  if (/~(?![01])/.test(text)) return 'has a ~ that escapes nothing; write ~1 for / and ~0 for ~';
  if (/\[(?:-|\d+)?\](?:\/|$)/.test(text)) return `has an index in brackets; write ${quote(withoutBrackets(text))}`;
  if (steps.includes('*') || /\[[*?]|\/\[?name=|\[name=/.test(text))
    return 'has a wildcard or filter, which pointers lack; write an index';
  if (steps.includes(''))
    return 'has an empty step, which names the key ""; remove the extra slash, or end in /- to append';
  return misusedList(pointer);
}

function misusedList({ steps, member, operation }: Pointer): string | undefined {
  const dash = steps.indexOf('-');
  const appends =
    member === 'path' && dash === steps.length - 1 && !['remove', 'replace', 'test'].includes(textOf(operation.op));
  if (dash !== -1 && !appends) return 'has "-", which only appends to a list; write -1 for the last item';

  let schema: Schema | undefined = OBJECT;
  for (const step of steps) {
    if (schema?.holds === 'list' && step !== '-' && !isIndex(step))
      return `has ${quote(step)} where a list needs an index; write one, such as 0`;
    schema = schemaBelow(schema, step);
  }
  return undefined;
}

const withoutBrackets = (text: string): string => text.replaceAll('[]', '[-]').replace(/\/?\[(-|\d+)\]/g, '/$1');

function fromDotted(text: string): string {
  const [head = '', ...rest] = withoutBrackets(text.replace(/^\$?\./, '')).split(/(?<=\b(?:labels|annotations))\./);
  return `/${head.replaceAll('.', '/')}${rest.length > 0 ? `/${rest.join('.')}` : ''}`;
}
