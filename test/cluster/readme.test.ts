import { onTestFinished, test } from 'vitest';
import { edit, git } from '../support/changes.js';
import { chart, DEFAULTS, fromChart, releaseOf } from '../support/charts.js';
import { startControlPlane } from '../support/control-plane.js';
import { program } from '../support/programs.js';
import { applying, CACHE_DIR, ENTRY } from '../support/repository.js';
import { installForReader } from '../support/reader-cluster.js';
import { sectionsOf, startReader } from '../support/walk-through.js';

const README = sectionsOf('README.md');

test('the example in a cluster prints what the README shows', async () => {
  const plane = await startControlPlane();
  onTestFinished(() => plane.stop());
  await installForReader(plane);
  const reader = startReader({ programs: { kubectl: [program('kubectl')] }, env: plane.env });
  // The tour makes the example's files.
  await reader.follow('Check a file');
  await reader.type('kubectl create namespace tour', '… created');
  await reader.type("sed 's|value: 2|value: 3|' mended.yaml > edited.yaml; kubectl apply -f mended.yaml", '… created');

  await reader.follow('In a cluster', README);
});

test('the pull request prints what the README shows', async () => {
  const reader = startReader({ env: { XDG_CACHE_HOME: CACHE_DIR } });
  const basket = (values) => ({
    'apps/basket.yaml': releaseOf({ ...fromChart({ chart: './charts/basket' }), values }, 'basket', {
      namespace: 'shop',
    }),
  });
  edit(reader.folder, {
    [`${ENTRY}/sync.yaml`]: [applying('flux-system', `./${ENTRY}`), applying('apps', './apps')],
    'apps/namespace.yaml': { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } },
    ...chart({ name: 'basket', values: { ...DEFAULTS, image: { repository: 'shop/basket' } } }, 'charts/basket'),
    ...basket({ image: { tag: '1.4.2' } }),
  });
  await git(reader.folder, 'init', '-qb', 'main');
  await git(reader.folder, 'add', '-A');
  await git(reader.folder, 'commit', '-qm', 'Add the basket');
  await git(reader.folder, 'switch', '-qc', 'scale-up');
  edit(reader.folder, basket({ image: { tag: '1.5.0' }, replicaCont: 3 }));

  await reader.follow('Before a merge', README);
});
