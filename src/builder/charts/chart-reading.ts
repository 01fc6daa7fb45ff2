import { posix } from 'node:path';
import { once, oncePer } from '../../syntax/memoize.js';
import type { Chart } from './chart.js';

// What a chart's templates depend on besides the values, told from their text.

// A search ends at the next opening too, or a text of openings would take quadratic time.
const LOOKUP = /\{\{(?:(?!\}\}|\{\{).)*?(?<![\w."$])lookup\s/s;
const RANDOM = /(?<![\w.$"-])(?:rand[A-Z]\w+|gen[A-Z]\w+|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|keys|values)\s/;
const CLOCK = /(?<![\w.$"-])now\b/;
const CALL = /\b(?:include|template)\s+"([^"]+)"/g;
const DEFINE = /(?=\{\{-?\s*define\s)/;
const CHANGES_VALUES = /\b(?:set|merge|mergeOverwrite)\s+\(?\$?\w*\.Values/;
// One that is never closed runs to the end, so that no later opening searches again.
const COMMENT = /\{\{-?\s*\/\*.*?(\*\/\s*-?\}\}|$)/gs;
const ACTION = /\{\{.*?(?:\}\}|$)/gs;
const WORD = /\w+/g;
const CUSTOM_API = /"([a-z\d-]+(?:\.[a-z\d-]+)+\/v\d\w*)(?:\/(\w+))?"/g;

export class ChartReading {
  /** All templates as one text. */
  readonly text: string;
  readonly usesLookup: boolean;
  /** It calls a function that may give something else each time. */
  readonly mayVary: boolean;
  readonly readsClock: boolean;
  /** One template can leave what it found in the values, for any other. */
  private readonly sharesLookup: boolean;
  /** All that is between braces, without the quoted texts. */
  private readonly actions: string;
  private readonly words = once(() => new Set(this.text.match(WORD)));
  private readonly answers = new Map<string, boolean>();
  private readonly templates: ReadonlyMap<string, string>;
  private readonly defines = new Map<string, string>();

  constructor(private readonly chart: Chart) {
    const paths = chart.folders.flatMap((folder) => chart.templatesOf(folder));
    this.templates = new Map(paths.map((path) => [path, withoutComments(chart.textAt(path))]));
    this.text = [...this.templates.values()].join('\n');
    this.usesLookup = this.text.includes('lookup') && LOOKUP.test(this.text);
    const actions = (this.text.match(ACTION) ?? []).join('').replace(/"[^"\n]*"/g, '');
    this.actions = actions;
    this.readsClock = CLOCK.test(actions);
    this.mayVary = this.readsClock || RANDOM.test(actions.replaceAll(/[})|]/g, ' '));
    for (const piece of this.text.split(DEFINE)) {
      const name = /^\{\{-?\s*define\s+"([^"]+)"/.exec(piece)?.[1];
      if (name) this.defines.set(name, (this.defines.get(name) ?? '') + piece);
    }
    // A file of helpers may have both, in helpers that know nothing of each other.
    const hasBoth = (text: string): boolean => LOOKUP.test(text) && CHANGES_VALUES.test(text);
    const doesBoth = (piece: string): boolean => this.search(piece, LOOKUP) && this.search(piece, CHANGES_VALUES);
    const sharing = ([path, text]: [string, string]): boolean =>
      hasBoth(text) && (!posix.basename(path).startsWith('_') || text.split(DEFINE).some(doesBoth));
    this.sharesLookup = this.usesLookup && [...this.templates].some(sharing);
  }

  calls(name: string): boolean {
    return new RegExp(`(?<![\\w.$])${name}\\b`).test(this.actions);
  }

  /** Whether the templates have the key, and not only as a part of a longer word. */
  spells(key: string): boolean {
    return this.text.includes(key) && (key.match(WORD) ?? []).every((word) => this.words().has(word));
  }

  /** Whether what a template prints may come from `lookup`. Helm's name for it is given. */
  restsOnLookup(template: string): boolean {
    return this.sharesLookup || (this.usesLookup && this.reaches(template, LOOKUP));
  }

  /** Whether the template, or a helper that it calls, has such a text. */
  reaches(template: string, pattern: RegExp): boolean {
    const question = `${template} ${pattern.source}`;
    const answer =
      this.answers.get(question) ?? this.search(this.templates.get(this.chart.pathOf(template)) ?? '', pattern);
    this.answers.set(question, answer);
    return answer;
  }

  private search(start: string, pattern: RegExp): boolean {
    const texts = new Set([start]);
    for (const text of texts) {
      if (pattern.test(text)) return true;
      for (const [, name = ''] of text.matchAll(CALL)) texts.add(this.defines.get(name) ?? '');
    }
    return false;
  }

  /** The APIs outside Kubernetes' own that the templates may ask the cluster for. */
  askedApis(): { apiVersion: string; kind: string | undefined }[] {
    const asking = [...this.templates.values()].filter((text) => text.includes('APIVersions'));
    const found = asking.flatMap((text) => [...text.matchAll(CUSTOM_API)]);
    return found.map(([, apiVersion = '', kind]) => ({ apiVersion, kind }));
  }
}

function withoutComments(text: string): string {
  return text.replace(COMMENT, (whole, end) => (end === '' ? whole : ''));
}

export const readingOf = oncePer((chart: Chart) => new ChartReading(chart));
