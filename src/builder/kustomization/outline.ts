import type { RepositoryFile } from '../../model/build.js';
import { splitDocuments, tryYamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type JsonObject, listAt, objectAt, stringAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { type Outline, OutlineText } from '../cluster/outline.js';
import { manifestsIn, mayHave, textOf } from '../kustomize/as-written.js';
import { foldersOf } from '../kustomize/folders.js';
import type { Inputs } from '../kustomize/inputs.js';
import type { Variables } from './variables.js';

const ANY_KIND = '*';
const PLAIN_KIND = /^kind:[ \t]*["']?(\w+)["']?[ \t]*\r?$/m;
const CHANGES_KIND = /\/kind\b|allowKindChange/i;
// What can put a name together from parts.
const ASSEMBLING = /\$\{|prefix|suffix|replacements|\$\(/i;
// A manifest among a release's values, or the chart that makes a Kustomization of its values.
const CHART_LEADS_ON = /^[ \t-]+apiVersion:.*\.toolkit\.fluxcd\.io\/|flux2/m;

const NEEDS = { sourceRef: undefined, dependsOn: undefined, postBuild: undefined };

/** Parsing is spared for a document that states its kind in the usual way. */
const kindsIn = oncePer((file: RepositoryFile): string[] =>
  splitDocuments(textOf(file)).flatMap((document) => {
    const plain = PLAIN_KIND.exec(document)?.[1];
    const value = plain === undefined ? tryYamlToJson(document) : { kind: plain };
    if (value === null) return [];
    const kind = stringAt(value, 'kind') ?? '';
    return /^\w+$/.test(kind) && !kind.endsWith('List') ? kind : ANY_KIND;
  }),
);

export function outlineOf(inputs: Inputs, kustomization: JsonObject, { byName }: Variables): Outline {
  const read = [...inputs.files.values()];
  const unread = foldersOf(inputs).flatMap((folder) => folder.unread);
  // The objects that it needs say nothing of those that it makes.
  const spec = JSON.stringify({ ...objectAt(kustomization, 'spec'), ...NEEDS });
  const values = [...byName.values()].map(({ value = '' }) => value);
  const text = new OutlineText(() => [...read.map(textOf), spec, ...values], ASSEMBLING);

  const kinds = kindsOf(inputs, text);
  const mayMakeKind = (kind: string): boolean => kinds.has(kind) || kinds.has(ANY_KIND);
  const mayHaveSuchChart = mayMakeKind('HelmRelease') && read.some((file) => CHART_LEADS_ON.test(textOf(file)));
  return {
    files: new Set([...read, ...unread]),
    isOpaque: inputs.hasRemote,
    text,
    mayMakeKind,
    mayMake: (id) => mayMakeKind(id.kind) && text.mayName(id.name) && (kinds.has(ANY_KIND) || mayHave(id, inputs)),
    mayLeadOn: mayMakeKind('Kustomization') || mayMakeKind('ResourceSet') || mayHaveSuchChart,
  };
}

function kindsOf(inputs: Inputs, text: OutlineText): Set<string> {
  const has = (list: string): boolean => inputs.configs.some(({ value }) => listAt(value, list).length > 0);
  const kinds = new Set(manifestsIn(inputs).flatMap(kindsIn));
  if (has('configMapGenerator')) kinds.add('ConfigMap');
  if (has('secretGenerator')) kinds.add('Secret');
  if (has('generators') || CHANGES_KIND.test(text.whole)) kinds.add(ANY_KIND);
  return kinds;
}
