import { objectsIn, pathOf } from './objects.js';
import { until } from './processes.js';

/** The object as a backup tool restores it: with no uid, owner or status. */
function asBackedUp(object) {
  const { namespace, name, labels, annotations } = object.metadata;
  return { ...object, metadata: { namespace, name, labels, annotations }, status: undefined };
}

/** A backup of a pinned release and of the ConfigMaps that it reads, by what each is. */
export async function backUp(plane, manifest) {
  const objects = objectsIn(plane);
  const release = await objects.get(manifest);
  const { pins } = JSON.parse(release.metadata.annotations['fluxgate.dev/pinned-values']);
  const { items } = await plane.api('GET', `/api/v1/namespaces/${release.metadata.namespace}/configmaps`);
  const named = (field) =>
    items
      .filter(({ metadata }) => pins.some((pin) => pin[field] === metadata.name))
      .map((item) => asBackedUp({ apiVersion: 'v1', kind: 'ConfigMap', ...item }));
  const parts = { release: [asBackedUp(release)], sources: named('source'), snapshots: named('snapshot') };
  const isGone = async (object) => (await plane.request('GET', pathOf(object))).status === 404;
  async function create(object) {
    const { status, json } = await plane.request('POST', pathOf(object, ''), object);
    // A restore leaves alone what is there, such as a snapshot that fluxgate has made again.
    if (status !== 201 && status !== 409) throw new Error(json.message);
  }

  return {
    ...parts,
    /** Takes them away as a lost cluster would, so Helm uninstalls nothing. */
    async wipe() {
      await until('the release to go', async () => {
        await plane.request('PATCH', pathOf(release), { spec: { suspend: true }, metadata: { finalizers: null } });
        await plane.request('DELETE', pathOf(release));
        return isGone(release);
      });
      for (const object of [...parts.sources, ...parts.snapshots]) await plane.request('DELETE', pathOf(object));
    },
    async restore(...order) {
      for (const object of order.flatMap((part) => parts[part])) await create(object);
    },
  };
}
