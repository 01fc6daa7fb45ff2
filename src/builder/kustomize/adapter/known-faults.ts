import type { KustomizeFault } from '../result.js';

// Each pattern starts at the start of the innermost error, since the rest may quote a file.

// As in `Deployment.v1.apps/web.[noNs]`.
const ID = String.raw`(?<kind>\w+)\.[\w.[\]-]+/(?<name>[^\s";]+)\.(?<namespace>[\w[\]-]+)`;
const GO_ID = String.raw`id resid\.ResId\{.*?Kind:"(?<kind>\w+)".*?Name:"(?<name>[^"]*)".*`;

type Parts = Partial<Record<string, string>>;

/** A text alone is the cause of one that is `explained`. */
type Known = readonly [RegExp, string | KustomizeFault | ((parts: Parts) => string | KustomizeFault)];

const objectOf = ({ kind, name, namespace }: Parts): string =>
  `${kind} ${namespace === '[noNs]' ? '' : `${namespace}/`}${name}`;
const malformed = (cause: string): KustomizeFault => ({ type: 'malformed-yaml', cause });

const OF_MANIFESTS: readonly Known[] = [
  [
    /^(?:MalformedYAMLError: )?yaml: (?:\w+ ){1,2}(?:UTF-8|UTF-16|Unicode character)/,
    malformed('this file is not in UTF-8; save it in that encoding'),
  ],
  [
    /^(?:MalformedYAMLError: )?yaml: control characters are not allowed/,
    malformed('a text holds a control character, which kustomize cannot take even as an escape; remove it'),
  ],
  [
    /^(?:MalformedYAMLError: )?yaml: unknown anchor/,
    malformed('an alias has no anchor; quote a value that starts with *'),
  ],
  [
    /^MalformedYAMLError: yaml: (?:line \d+: )?(?<why>(?:did not find|could not find|found|mapping|block) .*) in File: /,
    ({ why }) => malformed(`this is no YAML: ${why}`),
  ],
  [
    /^yaml: cannot decode !!\w+ [^]* as a (?<tag>!!\w+)$/,
    ({ tag }) => malformed(`a value does not fit its tag ${tag}`),
  ],
  [/^yaml: invalid map key/, malformed('a key cannot be a list or a mapping; quote a value that starts with { or [')],
  [/^invalid document separator/, malformed('text follows a "---" on its line; move it to the next')],
  [/^json: unsupported value/, malformed('a value is read as infinity or as no number, which JSON lacks; quote it')],
  [
    /^yaml: unmarshal errors:\n\s*line \d+: mapping key .* already defined/,
    { type: 'repeated-key', cause: 'a key is repeated; keep one' },
  ],
  [
    /^(?:.*: )?json: unsupported type: map\[interface/,
    { type: 'key-no-text', cause: 'a key is read as a number or a boolean; quote it' },
  ],
  [
    /^missing (?:metadata\.name|kind|Resource metadata)/,
    { type: 'unnamed-object', cause: 'this leaves an object without a kind or a metadata.name; each needs both' },
  ],
  [
    new RegExp(`^may not add resource with an already registered id: ${ID}`),
    (id) => ({ type: 'duplicate-object', cause: `${objectOf(id)} is in this build twice; remove one, or patch it` }),
  ],
  [/^namespace transformation produces ID conflict/, 'two objects end up with one name in one namespace; rename one'],
  [
    new RegExp(`^considering field '(?<path>[^']*)' of object ${ID}: `),
    (parts) => `in ${objectOf(parts)}, ${parts.path} has another form than kustomize needs to change it; correct it`,
  ],
];

const OF_PATCHES: readonly Known[] = [
  [
    new RegExp(
      `^(?:no resource matches strategic merge patch "|no matches for Id |failed to find unique target for patch )${ID}`,
    ),
    (id) => ({
      type: 'patch-without-object',
      cause: `the patch is for ${objectOf(id)}, which is not in this build at that point; correct its kind, name or namespace`,
    }),
  ],
  [
    /^(?<op>\w+) operation does not apply: doc is missing (?:from |destination )?(?:path|key): "?(?<path>[^\s":]+)/,
    ({ op, path }) =>
      `the patch cannot ${op} ${path}, since a selected object lacks that path; add its parent, or narrow the target`,
  ],
  [
    /^error in (?<op>\w+) for path: '(?<path>[^']*)'/,
    ({ op, path }) =>
      `the patch cannot ${op} ${path}, since a selected object has no such key or position; correct the path, or narrow the target`,
  ],
  [/^testing value (?<path>\S+) failed/, ({ path }) => `the patch's test of ${path} fails on a selected object`],
  [/^Unexpected kind: /, 'an op must be add, remove, replace, move, copy or test'],
  [/^must specify a target for JSON patch/, 'a JSON patch needs a target; add target.kind and target.name'],
  [
    /^unable to parse SM or JSON patch/,
    'this is neither a JSON patch nor an object with apiVersion, kind and metadata.name',
  ],
  [/^must specify one of patch and path/, 'this entry needs a patch or a path'],
  [/^unknown patch strategy/, '$patch must be merge, replace or delete'],
  [/^Multiple Strategic-Merge Patches/, 'a patch of several objects cannot have a target; give each its own entry'],
  [
    /^unable to find patch target .*: error parsing regexp/,
    'a field of the target is no regular expression; correct it, and write ".*" for "*"',
  ],
  [/^unable to find patch target /, "the target's labelSelector or annotationSelector is malformed; correct it"],
  [
    /^wrong node kind: expected (?<wanted>\w+)Node but got (?<found>\w+)Node/i,
    ({ wanted = '', found = '' }) =>
      `a ${found.toLowerCase()} stands where a ${wanted.toLowerCase()} is needed; correct its form`,
  ],
];

const OF_GENERATORS: readonly Known[] = [
  [
    /^env source files: \[(?<files>.*?)\]: line \[[\d ]*\] has invalid utf8/,
    ({ files = '' }) => `${files.replaceAll(' ', ' or ')} is not in UTF-8; save it in that encoding`,
  ],
  [
    /^(?:literal sources \[|\w+ \S+ illegally repeats the key|.*not a valid key name)/,
    'a key of this generator is malformed or repeated; write each once, as KEY=VALUE',
  ],
  [/^file sources: \[.*\]: (?:source|missing) /, "a generator's file is written as PATH or KEY=PATH; correct it"],
  [/^a configmap must have a name/, 'this generator needs a name'],
  [
    new RegExp(`^${GO_ID}does not exist; cannot merge or replace`),
    ({ kind, name }) =>
      `no base has a ${kind} ${name} to merge into or replace; correct the name or namespace, or remove behavior`,
  ],
  [
    new RegExp(`^${GO_ID}exists; can ?not use behavior`),
    ({ kind, name }) => `a base already has the ${kind} ${name}; set behavior to merge or replace`,
  ],
];

const OF_OTHER_STEPS: readonly Known[] = [
  [/^nothing selected by/, "the replacement's source selects no object; correct its kind or name"],
  [/^multiple matches for selector/, "the replacement's source selects several objects; narrow it"],
  [
    /^fieldPath `(?<path>[^`]*)` is missing for replacement source/,
    ({ path }) => `the replacement's source has no ${path}; correct its fieldPath`,
  ],
  [
    /^unable to find (?:or create )?field "(?<path>[^"]*)" in replacement target/,
    ({ path }) => `a target of the replacement has no ${path}; correct the path, or set options.create`,
  ],
  [/^options\.index -?\d+ is out of bounds/, "the replacement's source has fewer parts than options.index needs"],
  [
    /^resource with name (?<name>\S+) does not match a config/,
    ({ name }) => `no Deployment, StatefulSet or ReplicaSet is named ${name}; correct the name`,
  ],
  [/^var '\{(?<name>\w+) /, ({ name }) => `the var ${name} finds no such object or field; correct its objref`],
  [/^must specify --enable-helm/, 'Flux does not run helmCharts; write a HelmRelease'],
  [/^external plugins disabled/, "Flux runs only kustomize's built-in plugins; remove this one"],
  [/^unable to load builtin (?<kind>\w+)/, ({ kind }) => `kustomize has no built-in plugin ${kind}; correct its kind`],
  [
    /^loading CRDs /,
    'a file under crds must hold OpenAPI definitions; list a CustomResourceDefinition under resources',
  ],
];

const OF_CONFIGS: readonly Known[] = [
  [
    /^invalid Kustomization: json: unknown field "(?<key>[^"]*)/,
    ({ key = '' }) => ({ type: 'unknown-field', key, cause: `kustomize has no field "${key}"; correct or remove it` }),
  ],
  [
    /^(?<own>invalid Kustomization: )?json: cannot unmarshal (?<found>\w+) .*?into Go struct field [\w.]*?(?<key>\w+) of type (?<wanted>.*)/,
    ({ own, found = '', key = '', wanted }) => {
      const advice = wanted === 'string' ? 'write text, in quotes' : 'correct its form';
      const cause = `${key} cannot be ${/^[ao]/.test(found) ? 'an' : 'a'} ${found}; ${advice}`;
      return own ? { type: 'wrong-field', key, cause } : cause;
    },
  ],
  [
    /^kind should be Kustomization or Component/,
    { type: 'wrong-field', key: 'kind', cause: 'the kind of this file must be Kustomization or Component' },
  ],
  [
    /^apiVersion for (?<kind>\w+) should be (?<version>\S+)/,
    ({ kind, version }) => ({
      type: 'wrong-field',
      key: 'apiVersion',
      cause: `write apiVersion: ${version} for a ${kind}`,
    }),
  ],
  [
    /^the field 'sortOptions\.order' must be/,
    { type: 'wrong-field', key: 'sortOptions', cause: 'sortOptions.order must be fifo or legacy' },
  ],
  [
    /^expected kind != 'Component' for path '(?<listed>.*)'/,
    ({ listed = '' }) => ({
      type: 'folder-in-wrong-list',
      listed,
      list: 'resources',
      cause: 'a Component is listed under resources; move it to components',
    }),
  ],
  [
    /^expected kind 'Component' for path '(?<listed>.*)' but/,
    ({ listed = '' }) => ({
      type: 'folder-in-wrong-list',
      listed,
      list: 'components',
      cause: 'a folder under components is no Component; set its kind, or move it to resources',
    }),
  ],
  [/^kustomization.yaml is empty/, 'this kustomization is empty; write "resources: []", or remove it'],
];

const KNOWN = [...OF_MANIFESTS, ...OF_PATCHES, ...OF_GENERATORS, ...OF_OTHER_STEPS, ...OF_CONFIGS];

export function knownFaultIn(innermost: string): KustomizeFault | undefined {
  for (const [pattern, meaning] of KNOWN) {
    const match = pattern.exec(innermost);
    if (!match) continue;
    const fault = typeof meaning === 'function' ? meaning(match.groups ?? {}) : meaning;
    return typeof fault === 'string' ? { type: 'explained', cause: fault } : fault;
  }
  return undefined;
}
