import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { fluxCrds, startControlPlane } from './control-plane.js';
import { startGitServer } from './git-server.js';
import { annotation, configMap, gitRepository, kustomization, objectsIn } from './objects.js';
import { eventually, freePort, startProcess, until } from './processes.js';

const CONTROLLERS = ['source-controller', 'helm-controller', 'kustomize-controller'];
const REQUESTED = 'reconcile.fluxcd.io/requestedAt';

export function controller(name) {
  const folder = process.env.FLUX_CONTROLLERS;
  if (folder && existsSync(join(folder, name))) return join(folder, name);
  throw new Error(
    `${folder ? `${name} is not in ${folder}` : 'FLUX_CONTROLLERS is not set'}. Set it to a folder with the programs ` +
      `${CONTROLLERS.join(', ')}, notification-controller and helm-controller-0.37.4; docs/development.md has the details.`,
  );
}

/** Today's CRDs with a Kustomization's `spec.ignore`. That field is Flux 2.9's, as is the controller. */
export async function crdsWithIgnore() {
  const crds = await fluxCrds();
  const [{ schema }] = crds.find(({ spec }) => spec.names.kind === 'Kustomization').spec.versions;
  const items = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  schema.openAPIV3Schema.properties.spec.properties.ignore ??= { type: 'array', items };
  return crds;
}

/** Today's CRDs as Flux 2.2 serves them: helm-controller 0.37 speaks v2beta2, and reads its charts at v1beta2. */
async function crdsOfFlux22() {
  const crds = await fluxCrds();
  const serve = (kind, name, change) => {
    const { spec } = crds.find((crd) => crd.spec.names.kind === kind);
    spec.versions = change({ ...spec.versions[0], name }, spec.versions[0]);
  };
  serve('HelmChart', 'v1beta2', (older, current) => [current, { ...older, storage: false }]);
  serve('HelmRelease', 'v2beta2', (older) => {
    delete older.schema.openAPIV3Schema.properties.status.properties.observedPostRenderersDigest;
    return [older];
  });
  return crds;
}

/** A control plane, a Git server and Flux's real controllers, all on loopback. `flags` are by controller. */
export async function startFlux({ old = false, crds, flags = {} } = {}) {
  const programs = old ? ['source-controller', 'helm-controller-0.37.4'] : CONTROLLERS;
  const paths = programs.map(controller);
  const plane = await startControlPlane({ crds: old ? await crdsOfFlux22() : crds });
  const git = await startGitServer();
  const objects = objectsIn(plane);
  const storage = `127.0.0.1:${await freePort()}`;
  mkdirSync(join(plane.dir, 'artifacts'));

  const common = [
    '--metrics-addr=0',
    '--health-addr=0',
    '--requeue-dependency=1s',
    '--concurrent=8',
    '--max-retry-delay=3s',
  ];
  const sourceFlags = [
    `--storage-path=${plane.dir}/artifacts`,
    `--storage-addr=${storage}`,
    `--storage-adv-addr=${storage}`,
  ];
  const env = { ...plane.env, RUNTIME_NAMESPACE: 'default' };
  const processes = paths.map((path, position) =>
    startProcess(path, [...common, ...(position === 0 ? sourceFlags : []), ...(flags[programs[position]] ?? [])], {
      env,
    }),
  );

  const condition = (object, type) => object.status?.conditions?.find((entry) => entry.type === type);
  const isIdle = (object) =>
    condition(object, 'Ready')?.status === 'True' &&
    !condition(object, 'Reconciling') &&
    object.status.observedGeneration === object.metadata.generation &&
    (annotation(object, REQUESTED) ?? object.status.lastHandledReconcileAt) === object.status.lastHandledReconcileAt;

  async function helmSecrets({ metadata, spec }) {
    const name = spec.releaseName ?? [spec.targetNamespace, metadata.name].filter(Boolean).join('-');
    const path = `/api/v1/namespaces/${metadata.namespace}/secrets?labelSelector=name%3D${name}`;
    const { items } = await plane.api('GET', path);
    return items.sort((one, other) => one.metadata.labels.version - other.metadata.labels.version);
  }

  const flux = {
    plane,
    git,
    objects,
    condition,
    logOf: (name) => processes[programs.indexOf(name)].output(),
    /** Waits until the object passes the test, and says how it stood if it never does. */
    async untilObject(object, what, passes) {
      let live;
      return until(what, async () => passes((live = await objects.get(object))) && live).catch(() => {
        throw new Error(
          `${object.kind} ${object.metadata.name} never became ${what}: ${JSON.stringify(live, null, 1)}`,
        );
      });
    },
    ready: (object) => flux.untilObject(object, 'ready', isIdle),
    /** As `flux reconcile` or a Receiver does. */
    async reconcile(object) {
      await objects.patch(object, { metadata: { annotations: { [REQUESTED]: randomUUID() } } });
      return flux.ready(object);
    },
    /** A Git repository with a first commit, and its GitRepository. */
    async repository(namespace, name, files, spec = {}) {
      await git.commit(`${namespace}-${name}`, files);
      const object = gitRepository(namespace, name, { url: git.urlOf(`${namespace}-${name}`), ...spec });
      await objects.apply(object);
      await flux.ready(object);
      const commit = (changed) => git.commit(`${namespace}-${name}`, changed);
      return { ...object, commit, push: (changed) => commit(changed).then(() => flux.reconcile(object)) };
    },
    /** The data of the ConfigMap that the test chart deploys. */
    deployed: async ({ metadata }) => (await objects.get(configMap(metadata.namespace, metadata.name))).data,
    /** Helm's own history, from its storage. */
    history: async (release) => (await helmSecrets(release)).map((secret) => secret.metadata.labels),
    /** What Helm stored for each revision: the chart's version without its build, and the values that it was given. */
    async revisions(release) {
      return (await helmSecrets(release)).map(({ data }) => {
        const { version, chart, config = {}, info } = JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')));
        const isRollback = info.description.startsWith('Rollback');
        return { version, chart: chart.metadata.version.replace(/\+.*/, ''), values: config, isRollback };
      });
    },
    /** The release deploys this data at this revision, and stays there for longer than any follow-up would take. */
    async expectSettled(release, revision, data) {
      await eventually(async () => expect(await flux.deployed(release)).toMatchObject(data));
      await flux.untilObject(
        release,
        'settled',
        (live) => isIdle(live) && !annotation(live, 'fluxgate.dev/upgrade-owed'),
      );
      await sleep(3000);
      await flux.ready(release);
      expect((await flux.history(release)).at(-1)).toMatchObject({ version: `${revision}`, status: 'deployed' });
      expect(await flux.deployed(release)).toMatchObject(data);
    },
    /** A Kustomization over a repository `fleet` that holds these files. */
    async fleet(namespace, files, spec) {
      const repository = await flux.repository(namespace, 'fleet', files);
      const object = kustomization(namespace, 'fleet', spec);
      await objects.apply(object);
      await flux.ready(object);
      return { ...object, push: (changed) => repository.push(changed).then(() => flux.reconcile(object)) };
    },
    /** Over three reconciles, kustomize-controller's own log says that it found nothing to correct. */
    async expectNoDrift(fleet) {
      const start = processes[2].output().lastIndexOf('\n') + 1;
      for (let count = 0; count < 3; count += 1) await flux.reconcile(fleet);
      const entries = processes[2]
        .output()
        .slice(start)
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line));
      const applies = entries.filter(
        ({ msg, namespace }) => msg === 'server-side apply completed' && namespace === fleet.metadata.namespace,
      );
      expect(applies.length).toBeGreaterThanOrEqual(3);
      expect(new Set(applies.flatMap(({ output }) => Object.values(output)))).toEqual(new Set(['unchanged']));
    },
    async stop() {
      await Promise.all(processes.map((running) => running.stop()));
      git.stop();
      await plane.stop();
    },
  };
  try {
    for (const running of processes)
      await running.waitFor('started', () => running.output().includes('Starting workers'));
  } catch (error) {
    await flux.stop();
    throw error;
  }
  return flux;
}

/** A chart in `app/` whose one ConfigMap shows the file `app/shared/greeting` and the value `message`. */
export function chartFiles(extra = {}) {
  return {
    'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
    'app/values.yaml': { message: 'default' },
    'app/templates/configmap.yaml': [
      'apiVersion: v1',
      'kind: ConfigMap',
      'metadata:',
      '  name: {{ .Release.Name }}',
      'data:',
      '  greeting: {{ .Files.Get "shared/greeting" | quote }}',
      '  message: {{ .Values.message | quote }}',
    ].join('\n'),
    ...extra,
  };
}
