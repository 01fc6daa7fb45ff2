import { createHash } from 'node:crypto';
import { generate } from 'selfsigned';
import { APPS, MISSPELT, OWED_EDIT, PINNED, POLICY, RELEASES, sourceOf } from './earlier-manifests.js';
import { NAMESPACE } from './installation.js';
import { configMap, helmChart } from './objects.js';

// Stores what the commits 82f09fb and d1906e9 stored for earlier-manifests.ts, as read from clusters that they ran in.
// It imports nothing from src. Never change a format here: it holds later releases to what users have stored.

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const shortHash = (...parts) => sha256(JSON.stringify(parts)).slice(0, 16);

const FINGERPRINTS = {
  pinned: '4833f4bf06443b2e',
  held: '9fd9cc790e7be958',
  orphaned: 'ce730dbbcc363f36',
  secret: 'd5e1e3a18fbf3726',
};
const DIGESTS = {
  one: 'sha256:04afa8ea372bab68f8f06eb0c1eeec87cbbe9e4a9b6da26d0fcfa2faf4470bc5',
  two: 'sha256:f84bb672e7ea390ced7c045cfa265c1cfaebfba7874b3a28bceca5595a96cf15',
};
const REBUILD = '0e7d9c6faf9eaa46';
const TOKEN = 'fluxgate-81c6f907ef313e5e';
const FORCED = { 'reconcile.fluxcd.io/requestedAt': TOKEN, 'reconcile.fluxcd.io/forceAt': TOKEN };
const LABELS = { 'app.kubernetes.io/managed-by': 'fluxgate' };

export class EarlierRelease {
  /** The ids in the record of alerts. */
  told = { findings: [], decisions: [] };

  constructor(flux, commit) {
    this.flux = flux;
    this.objects = flux.objects;
    this.isSecond = commit === 'd1906e9';
  }

  /** Fields that 82f09fb did not have. */
  added(fields) {
    return this.isSecond ? fields : {};
  }

  /** Each state goes into the annotation `fluxgate.dev/NAME`, as JSON unless it is text. */
  stamp(object, states, annotations = {}, spec = {}) {
    const own = Object.entries(states).map(([name, state]) => [
      `fluxgate.dev/${name}`,
      typeof state === 'string' ? state : JSON.stringify(state),
    ]);
    return this.objects.patch(object, {
      metadata: { annotations: { ...Object.fromEntries(own), ...annotations } },
      spec,
    });
  }

  /** The state for a decision whose alert was sent. */
  decided({ metadata, status }, stamp, event, message) {
    const id = shortHash(stamp);
    const sentence = message.replace(/^(an|the) /, (word) => word[0].toUpperCase() + word.slice(1));
    this.told.decisions.push(shortHash(metadata.uid, event, sentence, id));
    const place = status.history && { after: 1, install: installOf(status) };
    return this.added({ decisions: { [stamp]: { event, messages: [message], id, ...place } } });
  }

  async install(manifest) {
    await this.objects.apply(manifest);
    return this.flux.ready(manifest);
  }

  async storeApps(repositories) {
    await Promise.all([
      this.install(RELEASES.plain),
      this.storeRendered(),
      this.storeOwed(),
      this.storeAutomated(),
      this.storeIncluded(repositories),
      ...PINNED.map((release) => this.storePinned(release)),
      this.storeMisspelt(),
    ]);
  }

  async storeRendered() {
    await this.stamp(await this.install(RELEASES.rendered), { 'post-renderers-digest': DIGESTS.one });
  }

  async storeOwed() {
    const release = await this.install(RELEASES.owed);
    const place = this.added({ release: 'apps/owed', install: installOf(release.status) });
    const why = 'an upgrade is requested because its post-renderers changed';
    const states = {
      'post-renderers-digest': DIGESTS.two,
      'upgrade-owed': { causes: ['post-renderers'], after: 1, ...place, retries: 0 },
      ...this.decided(release, 'post-renderers', 'UpgradeRequested', why),
    };
    await this.stamp(await this.objects.apply(OWED_EDIT), states, FORCED);
  }

  async storeAutomated() {
    await this.objects.setStatus(POLICY, { latestRef: { name: 'app', tag: '2' } });
    const { automated } = RELEASES;
    const release = await this.install({ ...automated, spec: { ...automated.spec, values: { message: '2' } } });
    await this.stamp(release, {
      images: { 'apps:app:tag': '2' },
      ...this.added({
        'images-seen': { values: { 'apps:app:tag': ['8edd9f9a2f1953f1'] }, follows: '1d8fc6ceb1f94c63' },
      }),
      ...this.decided(release, 'image-policy', 'ImageUpdated', 'apps:app:tag changed from 1 to 2'),
    });
  }

  /** After a commit to the included repository has come down the chain. */
  async storeIncluded({ values, charts }) {
    const release = await this.install(RELEASES.included);
    const before = (await this.objects.get(charts)).status.artifact;
    const included = (await values.push({ greeting: 'two' })).status.artifact;
    const { revision, digest } = (await this.flux.reconcile(charts)).status.artifact;
    const includeDigest = { 'include-digest': `sha256:${sha256(`${included.digest}\n`)}` };
    const seen = this.added({ 'includes-seen': shortHash(before.digest, before.lastUpdateTime) });
    await this.stamp(charts, { ...includeDigest, ...seen });

    const built = { revision, digest, rebuild: REBUILD, ...this.added({ includes: { values: included.revision } }) };
    const from = `GitRepository values at ${included.revision}`;
    const chart = await this.objects.get(helmChart(APPS, 'apps-included'));
    const rebuilt = `the chart is rebuilt because GitRepository charts has new content under ${revision}, from the included ${from}`;
    const ofChart = {
      ...includeDigest,
      'built-from': { source: 'charts', ...built },
      ...this.decided(chart, 'chart-includes', 'RebuildRequested', rebuilt),
    };
    await this.stamp(chart, ofChart, {}, { sourceRef: { apiVersion: `fluxgate.dev/${REBUILD}` } });
    await this.flux.ready(chart);

    const why = `an upgrade is requested because its chart was rebuilt for a change in the source's included repositories: ${from}`;
    const ofRelease = {
      ...includeDigest,
      'built-from': { source: 'apps/apps-included', ...built },
      ...this.decided(release, 'release-includes', 'UpgradeRequested', why),
    };
    await this.stamp(await this.flux.ready(release), ofRelease, FORCED);
    await this.flux.ready(release);
  }

  async storePinned(manifest) {
    const { name } = manifest.metadata;
    const [reference] = manifest.spec.valuesFrom;
    const { kind, name: source } = reference;
    const { metadata, data } = await this.objects.get(sourceOf(manifest));
    const version = `${metadata.uid}/${metadata.resourceVersion}`;
    const snapshot = `${source}-fluxgate-${shortHash(name, kind, source, version)}`;
    const copy = { ...configMap(APPS, snapshot, data), kind, immutable: true };
    await this.objects.apply(copy);

    const valuesFrom = [{ ...reference, name: snapshot }];
    const release = await this.install({ ...manifest, spec: { ...manifest.spec, valuesFrom } });
    const { apiVersion } = release;
    const { uid, resourceVersion } = release.metadata;
    const origin = { release: name, source, 'source-version': version, claimed: resourceVersion };
    await this.objects.patch(copy, {
      metadata: {
        labels: { ...LABELS, 'fluxgate.dev/snapshot': 'true' },
        annotations: Object.fromEntries(Object.entries(origin).map(([key, text]) => [`fluxgate.dev/${key}`, text])),
        ownerReferences: [{ apiVersion, kind: 'HelmRelease', name, uid }],
      },
    });
    const chart = this.added({ chart: { source: `HelmChart/apps/apps-${name}`, version: 'app@1.0.0' } });
    const state = { pins: [{ kind, source, snapshot }], spec: FINGERPRINTS[name], apiVersion, ...chart };
    await this.stamp(release, { 'pinned-values': state });

    const tellHeld = (values) => {
      const message = `ConfigMap ${source} differs from its snapshot, so its change is not deployed; to take it, change the HelmRelease or give fluxgate.dev/refresh-values a new value`;
      this.told.findings.push(shortHash(uid, 'ValuesHeldBack', message, snapshot + shortHash([values])));
    };
    if (name === 'held') await this.objects.apply(sourceOf(manifest, 'held')).then(() => tellHeld('message: held'));
    if (name === 'orphaned') await this.objects.remove(sourceOf(manifest)).then(() => tellHeld(null));
  }

  async storeMisspelt() {
    const { uid } = (await this.objects.apply(MISSPELT)).metadata;
    const message =
      'metadata.annotations["fluxgate.dev/pause-image"]: fluxgate has no such annotation and ignores it; ' +
      'write fluxgate.dev/pause-images (annotation-unknown)';
    this.told.findings.push(shortHash(uid, 'PolicyFinding', message, null));
  }

  /** What is in fluxgate's own namespace. Returns the CA Secret. */
  async storeOwn() {
    const own = (kind, name, data) =>
      this.objects.apply({ apiVersion: 'v1', kind, metadata: { namespace: NAMESPACE, name, labels: LABELS }, data });
    const { findings, decisions } = this.told;
    const record = { findings: findings.join('\n'), decisions: decisions.join('\n') };
    if (this.isSecond) await own('ConfigMap', 'fluxgate-alerts', record);

    const { cert, private: key } = await generate([{ name: 'commonName', value: 'fluxgate CA 0a1b2c3d' }], {
      keyType: 'ec',
      curve: 'P-256',
      algorithm: 'sha256',
      notBeforeDate: new Date(Date.now() - 30 * 86_400_000),
      notAfterDate: new Date(Date.now() + 335 * 86_400_000),
      extensions: [
        { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
        { name: 'keyUsage', keyCertSign: true, critical: true },
      ],
    });
    return own('Secret', 'fluxgate-ca', { 'ca.crt': btoa(`${cert.trim()}\n`), 'ca.key': btoa(key) });
  }
}

function installOf({ storageNamespace, history }) {
  return shortHash(storageNamespace, history[0].firstDeployed);
}
