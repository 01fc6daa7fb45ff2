import { append } from '../lists.js';
import { callFunction, type Container, fieldOfFlow, type Flow, keyOfFlow, takeWhole, withoutTexts } from './flow.js';
import { type Action, DOT, parseTemplate, type Pipeline, type Term } from './parse.js';
import { ANY, Usage } from './usage.js';

/** The templates of a chart or of one subchart. */
export interface TemplateSet {
  /** The keys that lead to its values; none for the chart itself. */
  readonly prefix: readonly string[];
  readonly texts: readonly string[];
}

// A step is an action, or a place that one handles. Past a limit, every value counts as read.
// Real charts stay under a seventh of each.
const MAX_STEPS = 500_000;
const MAX_NESTING = 300;
const VARIABLES_A_STEP = 16;
const MAX_CALL_DEPTH = 30;

/** Follows a chart's values through every branch of its templates, to tell which of them any template could read. */
export function traceValues(sets: readonly TemplateSet[]): Usage {
  const values = new Usage();
  // Under each alias a subchart has the same texts.
  const templates = new Map(
    [...new Set(sets.flatMap(({ texts }) => texts))].map((text) => [text, parseTemplate(text)]),
  );
  // Helm has one set of names for a chart and its subcharts. Which of two definitions wins is left open.
  const defines = new Map<string, Action[]>();
  for (const template of templates.values()) {
    for (const [name, body] of template.defines) for (const action of body) append(defines, name, action);
  }

  const roots = new Map(sets.map(({ prefix }) => [prefix.join('.'), rootOf(values, prefix)]));
  for (const { prefix } of sets.filter((set) => set.prefix.length > 0)) {
    const parent = roots.get(prefix.slice(0, -1).join('.'));
    const subchart: Container = new Map([[prefix.at(-1) ?? '', [roots.get(prefix.join('.')) ?? '']]]);
    parent?.set('Subcharts', [...(parent.get('Subcharts') ?? []), subchart]);
  }

  const tracer = new ValuesTracer(defines, new Set(roots.values()));
  try {
    for (const { prefix, texts } of sets) {
      for (const text of texts) tracer.call(templates.get(text)?.actions ?? [], [roots.get(prefix.join('.')) ?? '']);
    }
  } catch (error) {
    if (!(error instanceof GaveUp)) throw error;
    values.isTakenWhole = true;
  }
  return values;
}

/** The dot of a template file. A subchart sees its parent's `global` as its own. */
function rootOf(values: Usage, prefix: readonly string[]): Container {
  const own = prefix.reduce((usage, key) => usage.at(key), values);
  // A subchart of that name would come to hold itself.
  if (prefix[0] !== 'global') own.below.set('global', values.at('global'));
  return new Map([['Values', [own]]]);
}

type Variables = Map<string, { flow: Flow }>;

class GaveUp extends Error {}

class ValuesTracer {
  private steps = 0;
  private nesting = 0;
  private readonly calls: string[] = [];
  private readonly called = new Set<string>();
  private readonly ids = new Map<unknown, number>();

  constructor(
    private readonly defines: ReadonlyMap<string, readonly Action[]>,
    private readonly roots: ReadonlySet<Container>,
  ) {}

  call(actions: readonly Action[], dot: Flow): void {
    this.run(actions, new Map([DOT, '$'].map((name) => [name, { flow: dot }])));
  }

  private spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS || this.nesting > MAX_NESTING) throw new GaveUp();
  }

  private copyOf(variables: Variables): Variables {
    this.spend(variables.size / VARIABLES_A_STEP);
    return new Map(variables);
  }

  private fieldOf(flow: Flow, key: string): Flow {
    const found = fieldOfFlow(flow, key);
    this.spend(found.length);
    return found;
  }

  private run(actions: readonly Action[], outer: Variables): void {
    if (actions.length === 0) return;
    this.nesting += 1;
    const variables = this.copyOf(outer);
    for (const { keyword, pipeline, body, otherwise } of actions) {
      const inner = keyword === 'print' ? variables : this.copyOf(variables);
      const result = this.evaluate(pipeline, variables);
      const flow = keyword === 'range' ? this.fieldOf(result, ANY) : result;
      assign(pipeline, flow, inner);
      if (keyword === 'print') {
        if (pipeline.targets.length === 0) takeWhole(flow);
        continue;
      }
      this.run(otherwise, inner);
      if (keyword !== 'if') inner.set(DOT, { flow });
      this.run(body, inner);
      // A loop that assigns to an outer variable may walk down the values, one step a turn.
      if (keyword === 'range') takeWhole(changedBy(body, variables));
    }
    this.nesting -= 1;
  }

  private evaluate({ commands }: Pipeline, variables: Variables): Flow {
    this.nesting += 1;
    this.spend(1);
    let piped: Flow[] = [];
    for (const [head, ...terms] of commands) {
      const args = [...terms.map((term) => this.flowOf(term, variables)), ...piped];
      for (const { length } of args) this.spend(length);
      if (head?.type === 'word') {
        piped = [this.apply(head.name, args)];
        continue;
      }
      // With arguments it is a method, such as `.Files.Get`.
      takeWhole(args.flat());
      piped = [head ? this.flowOf(head, variables) : []];
    }
    this.nesting -= 1;
    return piped[0] ?? [];
  }

  private flowOf(term: Term, variables: Variables): Flow {
    if (term.type === 'text') return [term.text];
    if (term.type === 'word') return callFunction(term.name, []);
    const start = term.type === 'group' ? this.evaluate(term.pipeline, variables) : variables.get(term.name)?.flow;
    return term.fields.reduce((flow, key) => this.fieldOf(flow, key), start ?? []);
  }

  private apply(name: string, args: readonly Flow[]): Flow {
    const [first = [], dot = []] = args;
    if (name === 'tpl') {
      // The texts that `tpl` may be given are traced as templates of their own, with the usual dot.
      takeWhole([...first, ...dot.filter((one) => one instanceof Usage)]);
      return [];
    }
    if (name !== 'include' && name !== 'template' && name !== 'block') return callFunction(name, args);

    const called = keyOfFlow(first);
    const hasUsualDot = dot.every((one) => one instanceof Map && this.roots.has(one));
    if (called !== ANY) this.include(called, dot);
    else if (hasUsualDot) for (const any of this.defines.keys()) this.include(any, dot);
    else takeWhole(dot);
    return [];
  }

  private include(name: string, dot: Flow): void {
    const key = `${name} ${this.describe(dot)}`;
    if (this.called.has(key)) return;
    this.called.add(key);
    if (this.calls.length >= MAX_CALL_DEPTH || this.calls.includes(name)) return takeWhole(dot);
    this.calls.push(name);
    this.call(this.defines.get(name) ?? [], dot);
    this.calls.pop();
  }

  /** The same for two flows that a template cannot tell apart. */
  private describe(flow: Flow, depth = 0): string {
    this.spend(flow.length);
    const parts = flow.map((one) => {
      if (typeof one === 'string') return JSON.stringify(one);
      if (one instanceof Map && !this.roots.has(one) && depth < 2) {
        return `{${[...one].map(([key, inner]) => `${key}:${this.describe(inner, depth + 1)}`).join()}}`;
      }
      if (!this.ids.has(one)) this.ids.set(one, this.ids.size);
      return this.ids.get(one);
    });
    return parts.join('|');
  }
}

function assign({ targets, declares }: Pipeline, flow: Flow, variables: Variables): void {
  // Of the two variables of a `range`, the first is the key.
  if (targets.length > 1) variables.set(targets[0] ?? '', { flow: [] });
  const name = targets.at(-1);
  if (name === undefined) return;
  const known = declares ? undefined : variables.get(name);
  // Any branch may have run, so a variable keeps what it may have held before.
  if (known) known.flow = withoutTexts([known.flow, flow]);
  else variables.set(name, { flow });
}

/** What the outer variables hold that these actions assign to. */
function changedBy(actions: readonly Action[], variables: Variables): Flow {
  return actions.flatMap(({ pipeline, body, otherwise }) => [
    ...(pipeline.declares ? [] : pipeline.targets.flatMap((name) => variables.get(name)?.flow ?? [])),
    ...changedBy([...body, ...otherwise], variables),
  ]);
}
