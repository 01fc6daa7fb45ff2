import { isDeepStrictEqual } from 'node:util';
import { type CrdUpdate, crdUpdateOf, type RunningFlux, upgradeMethodOf } from '../../flux/apply-method.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type BuiltRelease, chartComesFirst } from '../../model/release.js';
import { valueAt } from '../../syntax/json.js';

export interface DefinitionUpdate {
  readonly update: CrdUpdate;
  /** The new spec would update it, but the upgrade may start by the old one. */
  readonly isLate: boolean;
}

// An edit of one of these upgrades the release once more, and then by its new spec.
const UPGRADING = ['values', 'valuesFrom', 'postRenderers', 'commonMetadata'];

/** Whether Helm updates a CRD of the chart's `crds/` that exists. Without `before`, the release is installed. */
export function definitionUpdateOf(
  before: BuiltRelease | undefined,
  after: BuiltRelease,
  flux: RunningFlux,
): DefinitionUpdate {
  const updateBy = ({ definition: { value } }: BuiltRelease): CrdUpdate =>
    crdUpdateOf(asRelease(value).spec[before ? 'upgrade' : 'install'].crds, upgradeMethodOf(value, flux));
  const update = updateBy(after);
  if (!before || update === 'never' || !chartComesFirst(before, after)) return { update, isLate: false };

  const [was, is] = [before, after].map(({ definition }) =>
    UPGRADING.map((key) => valueAt(definition.value, 'spec', key)),
  );
  const earlier = updateBy(before);
  const isLate = earlier !== update && earlier !== 'always' && isDeepStrictEqual(was, is);
  return { update: isLate ? earlier : update, isLate };
}
