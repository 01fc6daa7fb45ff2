import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from './programs.js';

// helm-controller writes its kustomization with Go's json.Marshal, which escapes the two separators.
const goJson = (value) =>
  JSON.stringify(value).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);

/** Runs the real kustomize over `manifests` as helm-controller runs a post-renderer with these `fields`. */
export function postRender(manifests, fields) {
  const folder = mkdtempSync(join(tmpdir(), 'fluxgate-kustomize-'));
  try {
    const kustomization = {
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      resources: ['helm-output.yaml'],
      sortOptions: { order: 'fifo' },
      ...fields,
    };
    writeFileSync(join(folder, 'helm-output.yaml'), manifests);
    writeFileSync(join(folder, 'kustomization.yaml'), goJson(kustomization));
    const run = spawnSync(program('kustomize'), ['build', folder], { encoding: 'utf8', timeout: 60_000 });
    if (run.error) throw run.error;
    return { ok: run.status === 0, output: run.stdout, error: run.stderr.slice(0, 400) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
