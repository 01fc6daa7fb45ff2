import { chartFiles } from './flux.js';
import { chartTemplate, configMap, helmRelease, imagePolicy, kustomization, noteRenderers } from './objects.js';
import { PIN } from './pinned.js';

// What the users of an earlier release have in Git. The hashes in earlier-formats.ts depend on these specs.

export const APPS = 'apps';

const PLAIN = { chart: chartTemplate({ sourceRef: { kind: 'GitRepository', name: 'plain' } }) };
const AUTOMATED = { 'path.fluxgate.dev/a': '$.spec.values.message', 'policy.fluxgate.dev/a': 'apps:app:tag' };
const pinned = (name, reference) =>
  helmRelease(APPS, name, { ...PLAIN, valuesFrom: [{ name: `${name}-values`, ...reference }] }, PIN);

export const RELEASES = {
  plain: helmRelease(APPS, 'plain', PLAIN),
  included: helmRelease(APPS, 'included'),
  rendered: helmRelease(APPS, 'rendered', { ...PLAIN, postRenderers: noteRenderers('one') }),
  owed: helmRelease(APPS, 'owed', { ...PLAIN, postRenderers: noteRenderers('one') }),
  automated: helmRelease(APPS, 'automated', { ...PLAIN, values: { message: 'git' } }, AUTOMATED),
  pinned: pinned('pinned', { kind: 'ConfigMap' }),
  held: pinned('held', { kind: 'ConfigMap', optional: true }),
  orphaned: pinned('orphaned', { kind: 'ConfigMap' }),
  secret: pinned('secret', { kind: 'Secret' }),
};
export const PINNED = ['pinned', 'held', 'orphaned', 'secret'].map((name) => RELEASES[name]);
export const OWED_EDIT = helmRelease(APPS, 'owed', { ...PLAIN, postRenderers: noteRenderers('two'), suspend: true });
export const MISSPELT = kustomization(APPS, 'misspelt', { suspend: true }, { 'fluxgate.dev/pause-image': 'true' });
export const POLICY = imagePolicy(APPS, 'app');
export const CHART_VALUES = { policy: { pinValues: { secrets: true } } };

/** A pinned release's source, with a key that it does not read. */
export function sourceOf({ spec }, message) {
  const [{ kind, name }] = spec.valuesFrom;
  const encode = kind === 'Secret' ? btoa : String;
  return { ...configMap(APPS, name, { 'values.yaml': encode(`message: ${message}`), unread: encode('x') }), kind };
}

export async function createSources(flux) {
  await flux.plane.api('POST', '/api/v1/namespaces', { metadata: { name: APPS } });
  await flux.repository(APPS, 'plain', chartFiles());
  const values = await flux.repository(APPS, 'values', { greeting: 'one' });
  const include = [{ repository: { name: 'values' }, toPath: 'app/shared' }];
  const charts = await flux.repository(APPS, 'charts', chartFiles(), { include });
  await flux.objects.apply(POLICY);
  for (const release of PINNED) await flux.objects.apply(sourceOf(release, 'taken'));
  return { values, charts };
}
