import { anything, listOf, map, shape, text } from '../../flux/view.js';
import { yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type Json, listAt, valueAt } from '../../syntax/json.js';
import { FetchFailed } from './failure.js';

const asIndex = shape({ apiVersion: text, entries: map }).view;
const asEntry = shape({ name: anything, version: anything, digest: text, urls: listOf(text), created: text }).view;

export interface IndexEntry {
  readonly version: string;
  readonly digest: string | undefined;
  readonly url: string | undefined;
  readonly created: string;
}

/** A Helm repository's index.yaml. */
export class HelmIndex {
  private whole: Json | undefined;

  constructor(private readonly text: string) {}

  charts(): string[] {
    return Object.keys(asIndex(this.parsed()).entries ?? {});
  }

  entriesOf(chart: string): IndexEntry[] {
    const entries = this.sectionOf(chart) ?? listAt(this.parsed(), 'entries', chart);
    return entries.map(asEntry).flatMap(({ name, version, digest, urls, created = '' }) => {
      const isVersion = typeof version === 'string' || typeof version === 'number';
      // Flux drops an entry without a name.
      return isVersion && name ? { version: String(version), digest, url: urls[0], created } : [];
    });
  }

  /** The start of a YAML file is mostly YAML too. A program dates each entry, and after them the index. */
  isCutOff(): boolean {
    if (/^generated:/m.test(this.text) || this.text.startsWith('{')) return false;
    const last = Object.values(asIndex(this.parsed()).entries ?? {}).at(-1);
    const { version } = asEntry(Array.isArray(last) ? last.at(-1) : undefined);
    return version === undefined || /^ {4}created:/m.test(this.text);
  }

  /** An index may have tens of megabytes. In the layout that Helm writes, one chart's part can be cut out. */
  private sectionOf(chart: string): readonly Json[] | undefined {
    const start = this.text.indexOf(`\n  ${chart}:\n`);
    if (start === -1) return undefined;
    const nextKey = /\n(?: {2}[^\s#-]|[^\s#])/g;
    nextKey.lastIndex = start + 1;
    try {
      const entries = valueAt(yamlToJson(this.text.slice(start, nextKey.exec(this.text)?.index)), chart);
      return Array.isArray(entries) ? entries : undefined;
    } catch {
      // It may use an anchor from elsewhere.
      return undefined;
    }
  }

  private parsed(): Json {
    try {
      this.whole ??= this.text.startsWith('{') ? (JSON.parse(this.text) as Json) : yamlToJson(this.text);
    } catch {
      throw new FetchFailed('its index.yaml cannot be read as YAML');
    }
    const { apiVersion, entries } = asIndex(this.whole);
    // A login page or a proxy's error must not pass for a repository without charts.
    if (!apiVersion || !entries) throw new FetchFailed("its index.yaml is no Helm repository's index");
    return this.whole;
  }
}
