import { namespaceOf } from '../../flux/metadata.js';
import type { Build } from '../../model/build.js';
import { type BuiltRelease, layerOf, placeOfValue } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { startsWithPath } from '../../syntax/json-tree.js';
import { type FieldPath, formatField, valueAt } from '../../syntax/json.js';

export const valuesIgnored: BuildRule = {
  id: 'values-ignored',
  summary: 'A value that the chart never reads, at any depth',
  severity: 'warn',
  needs: 'build',
  *check(build) {
    for (const release of build.releases) {
      for (const { path, meant } of release.ignored) {
        if (isForAnother(path, release, build)) continue;
        const advice = meant
          ? `write ${formatField(meant)}`
          : "remove it, or look its key up in the chart's values.yaml";
        const message = `${release.chart?.name} never reads ${formatField(path)}; ${advice}`;
        yield { ...placeOfValue(release, path), message };
      }
    }
  },
};

/** Releases of different charts may share a ConfigMap or a patch, and each take its own part. */
function isForAnother(path: FieldPath, release: BuiltRelease, { releases }: Build): boolean {
  const layer = layerOf(release.values, path);
  const patches = release.definition.patches
    .filter(({ text }) => text.includes(String(path.at(-1))))
    .map(({ text }) => text);
  const sharesIt = (other: BuiltRelease): boolean => {
    if (layer?.origin === 'values') return other.definition.patches.some(({ text }) => patches.includes(text));
    const isBeside = namespaceOf(other.definition.value) === namespaceOf(release.definition.value);
    return (
      (isBeside || layer?.origin === 'valuesFiles') && other.values.layers.some(({ label }) => label === layer?.label)
    );
  };
  const mayRead = (other: BuiltRelease): boolean =>
    other.values.layers.some(({ values }) => valueAt(values, ...path) !== undefined) &&
    !other.ignored.some((ignored) => startsWithPath(path, ignored.path));
  return releases.some((other) => other !== release && sharesIt(other) && mayRead(other));
}
