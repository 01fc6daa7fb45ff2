import { callFunction, type Container, fieldOfFlow, type Flow, keyOfFlow, takeWhole, withoutTexts } from './flow.js';
import { type Action, DOT, parseTemplate, type Pipeline, type Term } from './parse.js';
import { ANY, Usage } from './usage.js';

/** The templates of a chart or of one subchart. */
export interface TemplateSet {
  /** The keys that lead to its values; none for the chart itself. */
  readonly prefix: readonly string[];
  readonly texts: readonly string[];
}

// The largest real charts take a twentieth of this.
const MAX_STEPS = 2_000_000;
const MAX_CALL_DEPTH = 30;

/** Follows a chart's values through every branch of its templates, to tell which of them any template could read. */
export function traceValues(sets: readonly TemplateSet[]): Usage {
  const values = new Usage();
  const parsed = sets.map(({ prefix, texts }) => ({ prefix, templates: texts.map(parseTemplate) }));
  // Helm has one set of names for a chart and its subcharts. Which of two definitions wins is left open.
  const defines = new Map<string, Action[]>();
  for (const template of parsed.flatMap(({ templates }) => templates)) {
    for (const [name, body] of template.defines) defines.set(name, [...(defines.get(name) ?? []), ...body]);
  }

  const roots = new Map(sets.map(({ prefix }) => [prefix.join('.'), rootOf(values, prefix)]));
  for (const { prefix } of sets.filter((set) => set.prefix.length > 0)) {
    const parent = roots.get(prefix.slice(0, -1).join('.'));
    const subchart: Container = new Map([[prefix.at(-1) ?? '', [roots.get(prefix.join('.')) ?? '']]]);
    parent?.set('Subcharts', [...(parent.get('Subcharts') ?? []), subchart]);
  }

  const tracer = new ValuesTracer(defines, new Set(roots.values()));
  for (const { prefix, templates } of parsed) {
    for (const { actions } of templates) tracer.call(actions, [roots.get(prefix.join('.')) ?? '']);
  }
  if (tracer.hasGivenUp) values.isTakenWhole = true;
  return values;
}

/** The dot of a template file. A subchart sees its parent's `global` as its own. */
function rootOf(values: Usage, prefix: readonly string[]): Container {
  const own = prefix.reduce((usage, key) => usage.at(key), values);
  own.below.set('global', values.at('global'));
  return new Map([['Values', [own]]]);
}

type Variables = Map<string, { flow: Flow }>;

class ValuesTracer {
  hasGivenUp = false;
  private steps = 0;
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

  private run(actions: readonly Action[], outer: Variables): void {
    const variables = new Map(outer);
    for (const { keyword, pipeline, body, otherwise } of actions) {
      this.hasGivenUp ||= this.steps++ > MAX_STEPS;
      if (this.hasGivenUp) return;
      const inner = keyword === 'print' ? variables : new Map(variables);
      const result = this.evaluate(pipeline, variables);
      const flow = keyword === 'range' ? fieldOfFlow(result, ANY) : result;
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
  }

  private evaluate({ commands }: Pipeline, variables: Variables): Flow {
    let piped: Flow[] = [];
    for (const [head, ...terms] of commands) {
      const args = [...terms.map((term) => this.flowOf(term, variables)), ...piped];
      if (head?.type === 'word') {
        piped = [this.apply(head.name, args)];
        continue;
      }
      // With arguments it is a method, such as `.Files.Get`.
      takeWhole(args.flat());
      piped = [head ? this.flowOf(head, variables) : []];
    }
    return piped[0] ?? [];
  }

  private flowOf(term: Term, variables: Variables): Flow {
    if (term.type === 'text') return [term.text];
    if (term.type === 'word') return callFunction(term.name, []);
    const start = term.type === 'group' ? this.evaluate(term.pipeline, variables) : variables.get(term.name)?.flow;
    return term.fields.reduce(fieldOfFlow, start ?? []);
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
