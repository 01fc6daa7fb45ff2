// kustomize's errors may quote whole objects, Secrets too. So a message takes only names and paths from them.

// As in `Deployment.v1.apps/web.[noNs]`.
const ID = String.raw`(?<kind>\w+)\.[\w.[\]-]+/(?<name>[^\s";]+)\.(?<namespace>[\w[\]-]+)`;

type Parts = Partial<Record<string, string>>;

const objectOf = ({ kind, name, namespace }: Parts): string =>
  `${kind} ${namespace === '[noNs]' ? '' : `${namespace}/`}${name}`;

const KNOWN: readonly (readonly [RegExp, (parts: Parts) => string])[] = [
  [
    new RegExp(`already registered id: ${ID}`),
    (id) => `${objectOf(id)} is in this build twice; remove one, or patch it`,
  ],
  [/unsupported type: map\[interface/, () => 'a key is read as a number or a boolean; quote it'],
  [/ID conflict/, () => 'two objects end up with one name in one namespace; rename one'],
  [
    new RegExp(`(?:no matches for Id|unique target for patch) ${ID}`),
    (id) =>
      `the patch is for ${objectOf(id)}, which is not in this build at that point; correct its kind, name or namespace`,
  ],
  [
    /(?<op>\w+) operation does not apply: doc is missing (?:path|key): "?(?<path>[^\s":]+)/,
    ({ op, path }) =>
      `the patch cannot ${op} ${path}, since a selected object lacks that path; add its parent, or narrow the target`,
  ],
  [
    /error in (?<op>\w+) for path: '(?<path>[^']*)'/,
    ({ op, path }) =>
      `the patch cannot ${op} ${path}, since a selected object has no such key or position; correct the path, or narrow the target`,
  ],
  [/testing value (?<path>\S+) failed/, ({ path }) => `the patch's test of ${path} fails on a selected object`],
  [/must specify a target for JSON patch/, () => 'a JSON patch needs a target; add target.kind and target.name'],
  [
    /unable to parse SM or JSON patch/,
    () => 'this is neither a JSON patch nor an object with apiVersion, kind and metadata.name',
  ],
  [/unknown field \\?"(?<key>[^"\\]*)/, ({ key }) => `kustomize has no field "${key}"; correct or remove it`],
  [
    /cannot unmarshal (?<found>\w+) into Go struct field [\w.]*?(?<key>\w+) of type (?<wanted>\S*?)"?$/m,
    ({ found, key, wanted }) =>
      `${key} cannot be a${found === 'array' || found === 'object' ? 'n' : ''} ${found}; ${wanted === 'string' ? 'write text, in quotes' : 'correct its form'}`,
  ],
  [/kind should be Kustomization or Component/, () => 'the kind of this file must be Kustomization or Component'],
  [
    /apiVersion for (?<kind>\w+) should be (?<version>\S+)/,
    ({ kind, version }) => `write apiVersion: ${version} for a ${kind}`,
  ],
  [/must specify --enable-helm/, () => 'Flux does not run helmCharts; write a HelmRelease'],
  [/external plugins disabled/, () => "Flux runs only kustomize's built-in plugins; remove this one"],
  [
    /Kind:"(?<kind>\w+)".*?Name:"(?<name>[^"]*)".*does not exist; cannot merge or replace/,
    ({ kind, name }) =>
      `no base has a ${kind} ${name} to merge into or replace; correct the name or namespace, or remove behavior`,
  ],
  [
    /Kind:"(?<kind>\w+)".*?Name:"(?<name>[^"]*)".*exists; can ?not use behavior|behavior must be merge or replace/,
    ({ kind = 'object', name = 'of this name' }) =>
      `a base already has the ${kind} ${name}; set behavior to merge or replace`,
  ],
  [/nothing selected by/, () => "the replacement's source selects no object; correct its kind or name"],
  [/multiple matches for selector/, () => "the replacement's source selects several objects; narrow it"],
  [/expected kind != 'Component'/, () => 'a Component is listed under resources; move it to components'],
  [
    /expected kind 'Component'/,
    () => 'a folder under components is no Component; set its kind, or move it to resources',
  ],
  [/kustomization.yaml is empty/, () => 'this kustomization is empty; write "resources: []", or remove it'],
  [
    /invalid literal source|illegally repeats the key|not a valid key name/,
    () => 'a key of this generator is malformed or repeated; write each once, as KEY=VALUE',
  ],
];

const MAX_LENGTH = 200;

export function messageFor(error: string): string {
  for (const [pattern, describe] of KNOWN) {
    const match = pattern.exec(error);
    if (match) return describe(match.groups ?? {});
  }
  // The innermost cause, up to where it may start to quote content.
  const [withoutContent = ''] = error.replace(/`\n.*\n`/s, '').split(/[{\n]|map\[/);
  const cause = withoutContent.split(/(?<=')(?:: )|: (?=accumulat|couldn't)/).at(-1) ?? '';
  return `kustomize cannot build this: ${cause.slice(0, MAX_LENGTH).replace(/[\s:[]+$/, '')}`;
}
