import { fieldOf } from '../../flux/view.js';
import type { Fault } from '../../model/finding.js';
import type { ObjectRule } from '../../model/rule.js';
import { settled } from '../unfinished.js';
import { gitRefOf, type RefField, refFieldsOf } from './ref-fields.js';

// What git-check-ref-format forbids: spaces and control characters, ~ ^ : ? * [ \, and some uses of dots and slashes.
const FORBIDDEN = /[^!-~\u0080-\uffff]|[~^:?*[\\]|\.\.|@\{|\/\/|^[/.]|\/\.|[/.]$|\.lock(\/|$)/;

export const gitRef: ObjectRule = {
  id: 'git-ref',
  summary: 'A Git ref can name no commit, branch or tag',
  severity: 'deny',
  kinds: ['GitRepository', 'ImageUpdateAutomation'],
  *check(subject) {
    const ref = gitRefOf(subject);
    const [name] = refFieldsOf(ref);
    if (!name) return;
    const text = settled(subject, ref[name]);
    const problem = text && problemWith(name, text);
    if (problem) yield { field: fieldOf(ref, name), evidence: text, ...problem };
  },
};

function problemWith(name: RefField, text: string): Pick<Fault, 'message' | 'doubtful'> | undefined {
  if (name === 'semver') return undefined;
  if (name === 'commit') {
    if (/^[\da-f]{40}/i.test(text)) return undefined;
    return { message: 'Flux resolves no short hash, revision or name here; write all 40 digits of the commit' };
  }

  const advice = name === 'branch' ? 'write one branch in full' : 'write one in full, or use ref.semver for a range';
  // `^{}` asks for the commit behind an annotated tag.
  if (FORBIDDEN.test(text.replace(/\^\{\}$/, ''))) return { message: `Git allows no such name; ${advice}` };
  if (name === 'name') {
    if (text.startsWith('refs/') || text === 'HEAD') return undefined;
    return { message: `ref.name is a full reference; write "refs/heads/${text}" or "refs/tags/${text}"` };
  }

  // Git allows these names, but nobody gives them.
  if (text.startsWith('refs/')) {
    return { message: `Flux puts its own "refs/" prefix before a ${name}; write this as ref.name`, doubtful: true };
  }
  if (name === 'branch' && text.startsWith('origin/')) {
    return { message: 'the remote knows its branches without "origin/"; remove it', doubtful: true };
  }
  if (name === 'tag' && /^[<>=]|^v?\d+(\.\d+)?(\.x)+$/.test(text)) {
    return { message: 'a tag is matched exactly; write a range as ref.semver', doubtful: true };
  }
  return undefined;
}
