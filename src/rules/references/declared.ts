import { kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { ownChartOf } from '../../flux/own-chart.js';
import { flag, listOf, map, shape, text } from '../../flux/view.js';
import { CAPTURE } from '../../flux/views/artifact-generator.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { PLACEHOLDER } from '../../model/build.js';
import type { JsonObject } from '../../syntax/json.js';
import type { Reference } from '../lookup.js';
import { isReplicated } from '../values/referenced-data.js';

/** The namespace of an object that a controller copies to several. */
export const ANY_NAMESPACE = '*';

const named = shape({ name: text });

const asMaker = shape({
  spec: shape({
    target: shape({ name: text, manifest: shape({ kind: text }) }),
    template: shape({ metadata: named }),
    destination: named,
    secretName: text,
    secretTemplates: listOf(named),
    secretObjects: listOf(shape({ secretName: text })),
    writeConnectionSecretToRef: shape({ name: text, namespace: text }),
    externalSecretName: text,
    externalSecretSpec: shape({ target: named }),
    artifacts: listOf(named),
    resources: listOf(map),
    rules: listOf(shape({ generate: shape({ kind: text, name: text }) })),
    install: shape({ createNamespace: flag }),
  }),
}).view;

/** The object itself, and those that a well-known controller makes for it. */
export function declaredBy(object: JsonObject): Reference[] {
  const kind = typeof object.kind === 'string' ? object.kind : '';
  const isCopied = (kind === 'Secret' || kind === 'ConfigMap') && isReplicated(object);
  const itself = { kind, name: nameOf(object), namespace: isCopied ? ANY_NAMESPACE : namespaceOf(object) };
  return [itself, ...madeFor(object, itself)];
}

function madeFor(object: JsonObject, { kind, name, namespace }: Reference): Reference[] {
  const { spec } = asMaker(object);
  // Such an object may pass a replicator's annotations on to its Secret.
  const secret = (given: string | undefined): Reference => ({
    kind: 'Secret',
    name: given || name,
    namespace: /"(?:reflector|replicator|kubed)\./.test(JSON.stringify(object)) ? ANY_NAMESPACE : namespace,
  });
  const everywhere = (made: string, given: string): Reference => ({
    kind: made,
    name: given,
    namespace: ANY_NAMESPACE,
  });

  switch (kind) {
    case 'ExternalSecret':
      return [{ ...secret(spec.target.name), kind: spec.target.manifest.kind ?? 'Secret' }];
    case 'SealedSecret':
      return [secret(name), secret(spec.template.metadata.name)];
    case 'OnePasswordItem':
      return [secret(name)];
    case 'VaultStaticSecret':
    case 'VaultDynamicSecret':
      return [secret(spec.destination.name)];
    case 'Certificate':
      return [secret(spec.secretName)];
    case 'SopsSecret':
      return spec.secretTemplates.map((template) => secret(template.name));
    case 'SecretProviderClass':
      return spec.secretObjects.map(({ secretName }) => secret(secretName));
    case 'ObjectBucketClaim':
      return [secret(name), { kind: 'ConfigMap', name, namespace }];
    case 'ClusterExternalSecret':
      return [everywhere('Secret', spec.externalSecretSpec.target.name ?? spec.externalSecretName ?? name)];
    case 'ClusterSecret':
      return [everywhere('Secret', name)];
    case 'ClusterPolicy':
      return spec.rules.map(({ generate }) => everywhere(generate.kind ?? '', generate.name ?? ''));
    case 'ArtifactGenerator':
      // What a `pathPattern` captures is as unknown here as a variable can be.
      return spec.artifacts.map(({ name: made = '' }) => ({
        kind: 'ExternalArtifact',
        name: made.replace(CAPTURE, PLACEHOLDER),
        namespace,
      }));
    case 'ResourceSet':
      // Those without a template in their name are known as written.
      return spec.resources.flatMap((one) =>
        one && !`${nameOf(one)}${namespaceOf(one)}`.includes('<<') ? declaredBy(one) : [],
      );
    case 'HelmRelease':
      return kindOf(object) === 'HelmRelease' ? madeForRelease(object) : [];
    default: {
      const connection = spec.writeConnectionSecretToRef;
      return connection.name ? [{ ...secret(connection.name), namespace: connection.namespace ?? namespace }] : [];
    }
  }
}

function madeForRelease(release: JsonObject): Reference[] {
  const { chart, targetNamespace } = asRelease(release).spec;
  const namespace = namespaceOf(release);
  const made: Reference[] = [];
  if (chart.spec.chart) made.push({ kind: 'HelmChart', ...ownChartOf(release, namespace) });
  if (targetNamespace && asMaker(release).spec.install.createNamespace) {
    made.push({ kind: 'Namespace', name: targetNamespace, namespace: '' });
  }
  return made;
}
