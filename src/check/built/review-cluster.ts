import { maskText, secretsAround } from '../../builder/mask.js';
import { identityOf } from '../../engine/old-faults.js';
import type { Build, RepositoryFile } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import { idOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import { formatField } from '../../syntax/json.js';
import { decodeText } from '../../syntax/text.js';
import { check } from '../check.js';
import type { Input } from '../inputs.js';
import type { FileFinding, Report } from '../report.js';
import { type BuildFinding, judgeCluster } from './judge-cluster.js';
import { Tracer } from './locate.js';

/** `identity` tells it from other faults, wherever in its file it has moved. */
export type PlacedFinding = FileFinding & { readonly identity: string };

// The build itself says whether a file can be read.
const SAID_BY_THE_BUILD = ['file-syntax', 'file-duplicate-key'];

/** The findings on one cluster's objects and on the comments in its files, each at the line to change. */
export async function reviewCluster(
  build: Build,
  policy: Policy,
  change?: ClusterChange,
): Promise<Pick<Report, 'failures'> & { findings: PlacedFinding[] }> {
  const ofObjects = await judgeCluster(build, policy, change);
  const tracer = new Tracer(build.cluster);
  const findings = ofObjects.findings.map((finding) => placed(finding, tracer));
  const failures = ofObjects.failures.map(({ id, error }) => ({ rule: id, file: build.cluster, error: String(error) }));

  const rules = policy.rules.filter(({ id, needs }) => needs === 'file' && !SAID_BY_THE_BUILD.includes(id));
  const ofText = await check(rules.length > 0 ? textsOf(build) : [], { ...policy, rules });
  for (const finding of ofText.findings) {
    findings.push({ ...finding, identity: JSON.stringify([finding.rule, finding.file, finding.message]) });
  }
  return { findings, failures: [...failures, ...ofText.failures] };
}

function placed(finding: BuildFinding, tracer: Tracer): PlacedFinding {
  const { rule, severity, object, file } = finding;
  const { elsewhere, ...location } = tracer.locate(finding.at ?? finding);
  const mask = (text: string): string => (object ? maskText(text, secretsAround(object)) : text);
  const key = idOf(object?.value);
  return {
    rule,
    severity,
    message: mask(finding.message) + (elsewhere ? ` (in ${elsewhere})` : ''),
    ...location,
    kind: key.kind,
    namespace: mask(key.namespace),
    name: mask(key.name),
    field: mask(formatField(finding.field)),
    identity: JSON.stringify([rule, key, file?.path, identityOf(finding)]),
  };
}

export function filesOf({ kustomizations }: Build): Set<RepositoryFile> {
  return new Set(kustomizations.flatMap(({ files }) => files));
}

function* textsOf(build: Build): Iterable<Input> {
  const onDisk = [...filesOf(build)].filter(({ fetchedFrom }) => !fetchedFrom);
  for (const file of onDisk) yield { path: file.path, text: decodeText(file.read()) };
}
