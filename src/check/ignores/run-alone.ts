import type { Build, RepositoryFile } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { Rule } from '../../model/rule.js';
import { decodeText } from '../../syntax/text.js';
import type { Case } from '../built/comparison.js';
import { judgeCluster } from '../built/judge-cluster.js';
import { Tracer } from '../built/locate.js';
import { filesOf } from '../built/review-case.js';
import { check } from '../check.js';

interface Line {
  readonly file: RepositoryFile;
  readonly line: number;
}

/** Where one rule finds fault with a cluster when no other rule runs. Undefined if it throws. */
export async function placesOf(rule: Rule, judged: Case, whole: Policy): Promise<Line[] | undefined> {
  const policy = { ...whole, rules: [rule] };
  if (rule.needs === 'file') return placesInTexts(judged, policy);
  const { findings, failures } = await judgeCluster(judged, policy);
  if (failures.length > 0) return undefined;
  const tracer = new Tracer(judged.build.cluster);
  const locations = findings.map((finding) => tracer.locate(finding.at ?? finding));
  return locations.flatMap(({ source, line }) => (source ? { file: source, line } : []));
}

/** Whether the change leaves each finding of the rule standing. That costs little, since none is traced to its line. */
export async function keepsAllOf(rule: Rule, { build, change }: Case, whole: Policy): Promise<boolean> {
  if (!change || rule.needs === 'file') return false;
  const keysIn = async (side: Build): Promise<string[]> => {
    const { findings } = await judgeCluster({ build: side, change: undefined }, { ...whole, rules: [rule] });
    return findings.map((finding) => JSON.stringify([idOf(finding.object?.value), finding.field, finding.message]));
  };
  const kept = new Set(await keysIn(build));
  return (await keysIn(change.before)).every((key) => kept.has(key));
}

async function placesInTexts({ build }: Case, policy: Policy): Promise<Line[] | undefined> {
  const files = new Map([...filesOf(build)].filter(({ fetchedFrom }) => !fetchedFrom).map((file) => [file.path, file]));
  const inputs = [...files].map(([path, file]) => ({ path, text: decodeText(file.read()) }));
  const { findings, failures } = await check(inputs, policy, { keepsIgnored: true });
  if (failures.length > 0) return undefined;
  return findings.map(({ file, line }) => ({ file: files.get(file) as RepositoryFile, line }));
}
