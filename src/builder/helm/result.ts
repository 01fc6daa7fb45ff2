import type { Printed } from '../cached-runs.js';

// What Helm made of a chart and its values. Each part is the same from run to run, and a `cause` is one line in Helm's
// words, which may quote a value.

export interface TemplatePlace {
  /** As Helm names it: `app/templates/service.yaml`. */
  readonly template: string;
  /** 0 where Helm names none. */
  readonly line: number;
}

export interface TemplateRefusal {
  /**
   * `template-unparsable`: no value can mend it. `template-refuses`: it calls `fail` or `required`. `template-breaks`:
   * an expression fails. `template-prints-no-object`: its output is no YAML map.
   */
  readonly type: 'template-unparsable' | 'template-refuses' | 'template-breaks' | 'template-prints-no-object';
  /** The innermost call. */
  readonly place: TemplatePlace;
  /** Every template on the way there. */
  readonly templates: readonly string[];
  /** The one that breaks. */
  readonly expression?: string;
  readonly cause: string;
}

export interface ChartRefusal {
  readonly type: 'chart-unloadable';
  /** From the chart's root. */
  readonly file: string;
  readonly line: number;
  readonly cause: string;
}

export interface SchemaRefusal {
  readonly type: 'schema-invalid';
  /** The name or alias of the chart that has it. */
  readonly chart: string;
  /** Into the schema, where Helm names a place. */
  readonly pointer?: string;
  readonly cause: string;
}

export type Problem =
  | { readonly type: 'unknown-keys' | 'missing-keys'; readonly keys: readonly string[] }
  /** Its `cause` quotes no value. */
  | { readonly type: 'wrong-value'; readonly cause: string; readonly lacksQuotes: boolean };

/** What a schema has against one value. */
export interface Complaint {
  /** The name or alias of the chart whose schema it is. */
  readonly chart: string;
  /** From that chart's values. */
  readonly steps: readonly string[];
  readonly problem: Problem;
  /** It is about one of several forms that the schema allows. */
  readonly isOfOneChoice: boolean;
}

export type HelmRefusal =
  | TemplateRefusal
  | ChartRefusal
  | SchemaRefusal
  | { readonly type: 'schema-unmet'; readonly complaints: readonly Complaint[] }
  /** For a document that it refers to. Flux reads the original, and Helm only a copy or nothing. */
  | { readonly type: 'schema-unreadable' }
  /** Helm stops at any one of them, so none is named. */
  | { readonly type: 'subchart-values-no-map' }
  | { readonly type: 'release-name' }
  | { readonly type: 'refused'; readonly cause: string };

export type HelmResult = Printed | HelmRefusal;

/** The stand-in for a cluster refuses what was rendered. `Helm` then runs again, so no caller meets this. */
export interface ClusterRefusal {
  readonly type: 'objects-refused';
  /** Empty where an object is malformed. */
  readonly unlisted: readonly { readonly apiVersion: string; readonly kind: string }[];
  readonly cause: string;
}
