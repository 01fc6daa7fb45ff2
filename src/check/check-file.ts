import { ONLY_STAMPS, review, type ReviewOptions } from '../engine/review.js';
import { judgeFile } from '../engine/judge-repository.js';
import { kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import type { Manifest, SourceFile, Tree } from '../model/file.js';
import type { Failure, Finding } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { changesBetween } from '../syntax/changes.js';
import { type FieldPath, formatField, isObject, type Json, type JsonObject, valueAt } from '../syntax/json.js';
import { excerptOf } from './excerpt.js';
import { Locator } from './position.js';
import type { FileFinding, Place, Report } from './report.js';
import { isEncrypted } from './source-file.js';

// Findings point into the file, so the rules see no stamp.
const AS_WRITTEN: ReviewOptions = {
  stamp: false,
  fromFile: true,
  unbounded: true,
  needs: ['object', 'manifest', 'related', 'data'],
};

/** Runs every rule on one file and gives the findings. The rest of the outcome is added to the report. */
export async function checkFile(file: SourceFile, tree: Tree, policy: Policy, report: Report): Promise<FileFinding[]> {
  const locator = new Locator(file.text);
  const findings: FileFinding[] = [];
  const placeOf = (offset: number, value: Json | undefined): Place => ({
    file: file.path,
    ...locator.positionAt(offset),
    kind: asObject(value).kind ?? '',
    namespace: namespaceOf(value),
    name: nameOf(value),
  });
  const record = (finding: Finding, manifest?: Manifest, offset?: number): void => {
    const { rule, severity, message, field } = finding;
    const place = placeOf(offset ?? (manifest ? locator.offsetOf(manifest, finding) : 0), manifest?.value);
    const excerpt = excerptOf(locator, place.line, field);
    findings.push({ rule, severity, message, ...place, field: formatField(field), excerpt });
  };
  const recordFailures = (failures: readonly Failure[]): void => {
    for (const { id, error } of failures) report.failures.push({ rule: id, file: file.path, error: String(error) });
  };

  // Rules see the object as written; levels go by the namespace that kustomize will give it.
  const placed: Policy = {
    ...policy,
    levelOf: (rule, request) => policy.levelOf(rule, { ...request, namespace: tree.namespaceOf(request.object) }),
  };

  for (const manifest of file.manifests) {
    const { value } = manifest;
    const kind = kindOf(value);
    if (!isObject(value) || !kind || isEncrypted(value)) continue;
    const request = { kind, namespace: namespaceOf(value), name: nameOf(value), object: value };
    const verdict = await review(request, placed, { ...AS_WRITTEN, related: tree.related });
    for (const finding of verdict.findings) {
      if (!mayComeFromOverlay(value, finding.field, file, tree)) record(finding, manifest);
    }
    recordFailures(verdict.failures);
    report.summary.objects++;
    if (kind === 'Kustomization') report.hasKustomizations = true;
    if (!report.stamps) continue;

    const stamped = await review(request, policy, ONLY_STAMPS);
    recordFailures(stamped.failures);
    for (const change of changesBetween(value, stamped.object)) {
      const place = placeOf(locator.offsetOf(manifest, change), value);
      report.stamps.push({ ...place, field: formatField(change.field), value: change.value });
    }
  }

  const ofText = judgeFile(file, tree, placed);
  for (const finding of ofText.findings) record(finding, finding.manifest, finding.offset);
  recordFailures(ofText.failures);

  report.summary.files++;
  return findings;
}

/** What a patch lacks its base may have, and the other way round. Not so within a list, which a patch replaces whole. */
function mayComeFromOverlay(object: JsonObject, field: FieldPath, file: SourceFile, tree: Tree): boolean {
  if (valueAt(object, ...field) !== undefined) return false;
  return tree.isPatch(file) ? field.every((step) => typeof step === 'string') : tree.isPatchedAt(object, field);
}
