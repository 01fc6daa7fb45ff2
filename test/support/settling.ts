import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from './processes.js';

// For a repository that has a namespace to itself, under the real controllers.

const REQUESTED = 'reconcile.fluxcd.io/requestedAt';
const MAX_ROUNDS = 12;
const KINDS = [
  'source/v1/gitrepositories',
  'kustomize/v1/kustomizations',
  'source/v1/ocirepositories',
  'source/v1/helmcharts',
  'helm/v2/helmreleases',
];

/** `kind` is as `helm/v2/helmreleases`. */
export async function fluxObjectsIn(flux, namespace, kind) {
  const [group, version, plural] = kind.split('/');
  const path = `/apis/${group}.toolkit.fluxcd.io/${version}/namespaces/${namespace}/${plural}`;
  return (await flux.plane.api('GET', path)).items;
}

/** Reconciles each object in Flux's order, as its interval would, until `calm` rounds in a row move nothing that `look` sees. */
export async function settle(flux, namespace, { look = () => revisionsIn(flux, namespace), calm = 2 } = {}) {
  const list = (kind) => fluxObjectsIn(flux, namespace, kind);
  const byDependencies = (one, other) => (one.spec.dependsOn?.length ?? 0) - (other.spec.dependsOn?.length ?? 0);
  for (let last, same = 0, round = 0; same < calm; round += 1) {
    if (round === MAX_ROUNDS) throw new Error(`${namespace} does not settle: ${last}`);
    for (const kind of KINDS) {
      for (const object of (await list(kind)).filter(({ spec }) => !spec.suspend).sort(byDependencies)) {
        await flux.objects.patch(object, { metadata: { annotations: { [REQUESTED]: randomUUID() } } }).catch(() => {});
        await until(`${kind} in ${namespace}`, async () => {
          // Asking more often would slow the controllers that are waited for.
          await sleep(200);
          const live = (await list(kind)).find(({ metadata }) => metadata.uid === object.metadata.uid);
          const isHandled = live?.status?.lastHandledReconcileAt === live?.metadata.annotations?.[REQUESTED];
          return !live || live.spec.suspend || (isHandled && /True|False/.test(flux.condition(live, 'Ready')?.status));
        });
      }
    }
    await sleep(500);
    const now = JSON.stringify(await look());
    same = now === last ? same + 1 : 0;
    last = now;
  }
}

/** Helm's storage: each revision's Secret. */
export async function revisionsIn(flux, namespace) {
  const { items } = await flux.plane.api('GET', `/api/v1/namespaces/${namespace}/secrets?labelSelector=owner%3Dhelm`);
  return items.map(({ metadata: { uid, labels } }) => ({
    uid,
    name: labels.name,
    version: Number(labels.version),
    status: labels.status,
  }));
}

/** What Helm did to one release, given its revisions. */
export function actionsBetween(before, after) {
  const added = after.filter(({ uid }) => !before.some((old) => old.uid === uid));
  const isGone = before.length > 0 && before.every(({ uid }) => !after.some((kept) => kept.uid === uid));
  const moves = added.map(({ version, status }) => {
    if (status === 'failed') return 'failure';
    return version === 1 ? 'install' : 'upgrade';
  });
  return [...(isGone ? ['uninstall'] : []), ...moves];
}
