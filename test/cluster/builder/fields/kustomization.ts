import { applying } from '../../../support/repository.js';
import { configMap, deployment, object } from '../../../support/small-fleet.js';
import { changing, each, followed, inert, passedOn } from './classes.js';

const CONFIG = 'builder/kustomize/flux-config.ts';
const FINISH = 'builder/kustomization/finish.ts';
const PLAN = 'engine/change/sides.ts';
const CIPHERTEXT = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';

const component = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', commonAnnotations: { a: 'b' } };
const edit = (spec) => changing(followed(CONFIG), spec);

export const Kustomization = {
  subject: applying('apps', 'apps'),
  scene: (subject) => ({
    files: {
      'clusters/prod/apps.yaml': subject,
      'apps/objects.yaml': [configMap('shop', { a: '${A:=b}' }), deployment('shop', { image: 'app:1' })],
      'apps/secret.yaml': object('v1', 'Secret', 'shop', { stringData: { a: CIPHERTEXT }, sops: { mac: CIPHERTEXT } }),
      'other/object.yaml': configMap('other'),
      'component/kustomization.yaml': component,
    },
  }),
  fields: {
    path: edit({ path: 'other' }),
    targetNamespace: edit({ targetNamespace: 'other' }),
    namePrefix: edit({ namePrefix: 'a-' }),
    nameSuffix: edit({ nameSuffix: '-a' }),
    images: edit({ images: [{ name: 'app', newTag: '2' }] }),
    components: edit({ components: ['../component'] }),
    ignoreMissingComponents: followed(CONFIG),
    buildMetadata: edit({ buildMetadata: ['originAnnotations'] }),
    patches: changing(passedOn(CONFIG), {
      patches: [{ target: { kind: 'ConfigMap' }, patch: '[{ op: remove, path: /data }]' }],
    }),
    postBuild: changing(followed('flux/post-build.ts'), { postBuild: { substituteStrategy: 'Always' } }),
    commonMetadata: changing(followed(FINISH), { commonMetadata: { labels: { a: 'b' } } }),
    sourceRef: changing(followed('builder/kustomization/following.ts'), { sourceRef: { name: 'other' } }),
    decryption: changing(followed(FINISH), { decryption: { provider: 'sops' } }),
    kubeConfig: passedOn('model/applied.ts'),
    ...each('prune deletionPolicy force', followed(PLAN)),
    suspend: followed('engine/change/cause.ts'),
    dependsOn: followed('flux/views/common.ts'),
    ignore: passedOn('flux/ignored-fields.ts'),
    ...each('wait healthChecks', followed('rules/references/namers.ts', 'rules/references/links.ts')),

    ...each('interval retryInterval timeout', inert('It says when Flux acts, and not what it applies.')),
    ...each('decryption.secretRef decryption.serviceAccountName', inert('fluxgate never decrypts.')),
    'sourceRef.apiVersion': inert('Flux finds a source by its kind.'),
    healthCheckExprs: inert('Its syntax is checked. Health is judged after the apply, on the live objects.'),
    serviceAccountName: inert('Rights are granted in the cluster, and are not checked.'),
  },
};
