import { isDeepStrictEqual } from 'node:util';
import { releaseTargetOf } from '../../flux/release-target.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { BuiltObject } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { stringAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Part } from '../cluster/expander.js';
import { type HelmAction, type ReleaseOptions, type RenderJob, templateTextsOf } from './job.js';

// Whether Helm installs or upgrades a release. Only a base tells.

/** It also matches a template that hands on all of `.Release`. */
export const READS_ACTION = /\bIs(?:Upgrade|Install)\b|\.Release(?![.\w])/;

const byKey = oncePer((parts: readonly Part[]) => new Map(parts.map((part) => [part.key, part])));

/** For the new side of a change. What the base has under the same names is upgraded. */
export function actionsAfter(base: { readonly parts: readonly Part[] }): ReleaseOptions['actionOf'] {
  return ({ value }: BuiltObject, chartName: string): HelmAction => {
    const old = byKey(base.parts).get(formatId(idOf(value)));
    if (!old || !isDeepStrictEqual(releaseTargetOf(old.definition.value), releaseTargetOf(value))) return 'install';
    const isSameChart = (old.expansion?.release?.chart?.name ?? chartName) === chartName;
    const staysInPlace = stringAt(value, 'spec', 'upgrade', 'chartNameChangeStrategy') === 'InPlaceUpdate';
    return isSameChart || staysInPlace ? 'upgrade' : 'install';
  };
}

/** If not, one run of Helm stands for both, in the cache too. */
export function tellsActionsApart(job: RenderJob): boolean {
  const { install, upgrade } = asRelease(job.definition.value).spec;
  const validateAlike = !install.disableSchemaValidation === !upgrade.disableSchemaValidation;
  return !validateAlike || templateTextsOf(job).some((text) => READS_ACTION.test(text));
}
