import { configMap, pathOf } from './objects.js';
import { startProcess } from './processes.js';
import { program } from './programs.js';

/** Kubernetes' real garbage collector and quota controller. They listen on no port. */
export async function startControllerManager(plane) {
  const manager = startProcess(program('kube-controller-manager'), [
    `--kubeconfig=${plane.kubeconfig}`,
    '--controllers=garbage-collector-controller,resourcequota-controller',
    '--leader-elect=false',
    '--secure-port=0',
  ]);
  const orphan = configMap('default', 'orphan');
  orphan.metadata.ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'gone', uid: 'gone' }];
  await plane.api('POST', pathOf(orphan, ''), orphan);
  await manager.waitFor('collecting garbage', async () => (await plane.request('GET', pathOf(orphan))).status === 404);
  return manager;
}
