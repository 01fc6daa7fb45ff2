import type { Kind } from '../../flux/kinds.js';
import { imageMappingsOf, isChartVersionPath, isUsable } from '../../flux/path-annotations.js';
import type { ObjectRule } from '../../model/rule.js';
import { parseSemverRange } from '../../syntax/semver-range.js';
import { isPlaceholder } from '../unfinished.js';
import { KINDS_WITH_RANGE, versionRangeOf } from './written-range.js';

export const versionRange: ObjectRule = {
  id: 'version-range',
  summary: "A chart's version, a ref's semver or an ImagePolicy's range is neither a version nor a range",
  severity: 'deny',
  kinds: KINDS_WITH_RANGE,
  *check(subject) {
    const range = versionRangeOf(subject);
    if (!range || parseSemverRange(range.text)) return;
    const { field, text } = range;
    // In a file, an ImagePolicy or one of kustomize's replacements may still take a placeholder's place.
    const isMapped = imageMappingsOf(subject.object).some((one) => isUsable(one) && isChartVersionPath(one.path));
    if ((subject.fromFile && isMapped) || isPlaceholder(subject, text)) return;

    yield {
      field,
      message: `${JSON.stringify(text)} is not a semver range; ${adviceOn(text, subject.kind)}`,
      // Older controllers take it.
      doubtful: parseSemverRange(text, { lenient: true }) !== undefined,
    };
  },
};

function adviceOn(text: string, kind: Kind): string {
  if (/^(latest|stable)$/i.test(text)) return 'write "*" for the newest release';
  if (text.includes('&&')) return 'join comparisons with a space, not "&&"';
  if (text.includes('==')) return 'write the version without "=="';
  if (kind === 'OCIRepository' && text.includes('sha256:')) return 'write a digest as ref.digest';
  if (text.includes('@')) return 'to pin a digest, use an OCIRepository';
  const hasTag = kind === 'GitRepository' || kind === 'OCIRepository';
  return `write one such as "1.2.3" or ">=1.2.0 <2.0.0"${hasTag ? ', or use ref.tag' : ''}`;
}
