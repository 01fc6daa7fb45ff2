import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { folderWith } from './check.js';
import { program } from './programs.js';
import { applying, checkRepository, ENTRY } from './repository.js';

export const setting = (name, value) => ({ annotations: { [`kustomize.toolkit.fluxcd.io/${name}`]: value } });

/** For `spec`: a Kustomization that applies to another cluster, and one whose variables are unknown. */
export const REMOTE = { kubeConfig: { secretRef: { name: 'remote' } } };
export const UNKNOWN_VARIABLES = { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'outside-git' }] } };

/** The report on objects that one Kustomization with this `spec` applies. Those of `beside` are applied by the root. */
export function checkApplied(objects, { spec, beside = [], ...flags } = {}) {
  const named = [objects]
    .flat()
    .map((one, position) => ({ ...one, metadata: { name: `o${position}`, ...one.metadata } }));
  const root = [applying('apps', './apps', spec), ...beside];
  return checkRepository({ [`${ENTRY}/root.yaml`]: root, 'apps/objects.yaml': named }, flags);
}

/** A function like `checkApplied`, which gives one rule's findings as `severity field: message`. */
export const findingsOf = (id) => async (objects, options) => {
  const { findings } = await checkApplied(objects, options);
  const own = findings.filter(({ rule }) => rule === id);
  return own.map(({ severity, field, message }) => `${severity} ${field}: ${message}`);
};

/** Until the test ends, PATH has only kustomize, and this shell script as `flux` if there is one. */
export function replaceFlux(script) {
  const folder = folderWith(script ? { flux: `#!/bin/sh\n${script}\n` } : {});
  if (script) chmodSync(join(folder, 'flux'), 0o755);
  symlinkSync(program('kustomize'), join(folder, 'kustomize'));
  const before = process.env.PATH;
  process.env.PATH = folder;
  onTestFinished(() => void (process.env.PATH = before));
  return folder;
}
