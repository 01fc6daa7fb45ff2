import { type Failure, validate } from '../engine/validate.js';
import { kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import type { Manifest, SourceFile, Tree } from '../model/file.js';
import type { Finding } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest } from '../model/request.js';
import { isFileRule } from '../rules/files/file-rule.js';
import { changesBetween } from '../syntax/changes.js';
import {
  type FieldPath,
  formatField,
  isObject,
  type Json,
  type JsonObject,
  stringAt,
  valueAt,
} from '../syntax/json.js';
import { excerptOf } from './excerpt.js';
import { Locator } from './position.js';
import type { FileFinding, Place, Report } from './report.js';
import { isEncrypted } from './source-file.js';

/** Runs every rule on one file and adds the outcome to the report. */
export async function checkFile(file: SourceFile, tree: Tree, policy: Policy, report: Report): Promise<void> {
  const locator = new Locator(file.text);
  const findings: FileFinding[] = [];
  const placeOf = (offset: number, value: Json | undefined): Place => ({
    file: file.path,
    ...locator.positionAt(offset),
    kind: stringAt(value, 'kind') ?? '',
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
    if (!isObject(value) || !kindOf(value) || isEncrypted(value)) continue;
    const request = requestFor(value);
    const verdict = validate(request, placed, { select: () => true, related: tree.related, fromFile: true });
    for (const finding of verdict.findings) {
      if (!mayComeFromOverlay(value, finding.field, file, tree)) record(finding, manifest);
    }
    recordFailures(verdict.failures);
    report.summary.objects++;
    if (!report.stamps) continue;

    const { mutate } = await import('../engine/mutate.js');
    const mutation = await mutate(request, policy);
    recordFailures(mutation.failures);
    for (const change of changesBetween(value, mutation.object)) {
      const place = placeOf(locator.offsetOf(manifest, change), value);
      report.stamps.push({ ...place, field: formatField(change.field), value: change.value });
    }
  }

  for (const rule of policy.rules.filter(isFileRule)) {
    for (const { manifest, offset, ...fault } of rule.inspect(file, tree)) {
      const level = placed.levelOf(rule, requestFor(isObject(manifest?.value) ? manifest.value : {}));
      if (level === 'off') continue;
      record({ ...fault, rule: rule.id, severity: fault.doubtful ? 'warn' : level }, manifest, offset);
    }
  }

  findings.sort((one, other) => one.line - other.line || one.column - other.column);
  for (const finding of findings) report.findings.push(finding);
  report.summary.files++;
}

/** What a patch lacks its base may have, and the other way round. Not so within a list, which a patch replaces whole. */
function mayComeFromOverlay(object: JsonObject, field: FieldPath, file: SourceFile, tree: Tree): boolean {
  if (valueAt(object, ...field) !== undefined) return false;
  return tree.isPatch(file) ? field.every((step) => typeof step === 'string') : tree.isPatchedAt(object, field);
}

// A marker may sit in any object. One of another kind keeps its own, so that no exemption by kind covers it.
function requestFor(object: JsonObject): ReviewRequest {
  const kind = kindOf(object) ?? ('' as ReviewRequest['kind']);
  return { kind, namespace: namespaceOf(object), name: nameOf(object), object };
}
