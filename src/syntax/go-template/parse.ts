// Go's templates, read only far enough to tell what they refer to. Helm renders them, and reports their faults.

/** `.a.b`, `$x.a`, `"text"`, `toYaml` or `(pipeline).a`. */
export type Term =
  | { readonly type: 'variable'; readonly name: string; readonly fields: readonly string[] }
  | { readonly type: 'group'; readonly pipeline: Pipeline; readonly fields: readonly string[] }
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'word'; readonly name: string };

export interface Pipeline {
  /** The variables before `:=` or `=`. */
  readonly targets: readonly string[];
  readonly declares: boolean;
  readonly commands: readonly (readonly Term[])[];
}

export interface Action {
  readonly keyword: 'print' | 'if' | 'with' | 'range';
  readonly pipeline: Pipeline;
  readonly body: Action[];
  /** After `else`. */
  readonly otherwise: Action[];
}

export interface Template {
  readonly actions: readonly Action[];
  readonly defines: ReadonlyMap<string, readonly Action[]>;
}

/** The variable that stands for the dot. */
export const DOT = '.';

const FIELDS = String.raw`(?:\.[\p{L}\d_]+)*`;
// A quote that is never closed takes the rest of its line, so that no later one searches it again.
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"?|\x60[^\x60]*\x60|'(?:[^'\\\n]|\\.)*'?`;
const TOKEN = new RegExp(String.raw`\s*(-?\}\}|${QUOTED}|\)${FIELDS}|[(|,]|:?=|[\p{L}\d_$.+-]+|\S)`, 'uy');

export function parseTemplate(text: string): Template {
  const actions: Action[] = [];
  const defines = new Map<string, Action[]>();
  // For each open block, the list that takes the next action, and the one that its `else` leads to.
  const open: { list: Action[]; otherwise: Action[] }[] = [];

  for (const tokens of actionsIn(text)) {
    const keyword = tokens[0];
    if (keyword === 'end') {
      open.pop();
      continue;
    }
    const isElse = keyword === 'else';
    const closed = isElse ? open.pop() : undefined;
    const list = closed?.otherwise ?? open.at(-1)?.list ?? actions;
    const [word = '', ...rest] = isElse ? tokens.slice(1) : tokens;

    if (word === 'if' || word === 'with' || word === 'range') {
      const action: Action = { keyword: word, pipeline: pipelineOf(rest), body: [], otherwise: [] };
      list.push(action);
      open.push({ list: action.body, otherwise: action.otherwise });
    } else if (isElse) {
      open.push({ list, otherwise: [] });
    } else {
      if (word !== 'define') list.push({ keyword: 'print', pipeline: pipelineOf(tokens), body: [], otherwise: [] });
      if (word !== 'define' && word !== 'block') continue;
      const body: Action[] = [];
      defines.set(unquoted(rest[0] ?? ''), body);
      open.push({ list: body, otherwise: [] });
    }
  }
  return { actions, defines };
}

/** The tokens of each `{{ }}` that is no comment. */
function* actionsIn(text: string): Iterable<string[]> {
  let at = text.indexOf('{{');
  while (at !== -1) {
    at += /^-\s/.test(text.slice(at + 2, at + 4)) ? 4 : 2;
    if (text.startsWith('/*', at)) {
      const end = text.indexOf('*/', at);
      if (end === -1) return;
      at = end + 2;
    }
    const tokens: string[] = [];
    for (;;) {
      TOKEN.lastIndex = at;
      const token = TOKEN.exec(text)?.[1];
      if (token === undefined) return;
      at = TOKEN.lastIndex;
      if (token.endsWith('}}')) break;
      tokens.push(token);
    }
    if (tokens.length > 0) yield tokens;
    at = text.indexOf('{{', at);
  }
}

function pipelineOf(tokens: readonly string[]): Pipeline {
  // One entry for each open parenthesis.
  const levels: { targets: string[]; declares: boolean; commands: Term[][] }[] = [];
  const newLevel = (): (typeof levels)[number] => ({ targets: [], declares: false, commands: [[]] });
  let level = newLevel();
  for (const token of tokens) {
    if (token === '(') {
      levels.push(level);
      level = newLevel();
    } else if (token.startsWith(')')) {
      const group: Term = { type: 'group', pipeline: level, fields: token.split('.').slice(1) };
      level = levels.pop() ?? newLevel();
      level.commands.at(-1)?.push(group);
    } else if (token === '|') {
      level.commands.push([]);
    } else if (token === ':=' || token === '=') {
      level.targets = level.commands.flat().flatMap((term) => (term.type === 'variable' ? term.name : []));
      level.declares = token === ':=';
      level.commands = [[]];
    } else if (token !== ',') {
      level.commands.at(-1)?.push(termOf(token));
    }
  }
  return level;
}

function termOf(token: string): Term {
  if (/^["'`]/.test(token)) return { type: 'text', text: unquoted(token) };
  if (!/^[$.]/.test(token)) return { type: 'word', name: token };
  const [name, ...fields] = token.split('.');
  return { type: 'variable', name: name || DOT, fields: fields.filter(Boolean) };
}

function unquoted(token: string): string {
  return token.slice(1, -1);
}
