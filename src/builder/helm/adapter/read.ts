import type { Ended } from '../../cached-runs.js';
import { endedUnexplained, MachineFailed, systemReasonIn } from '../../machine.js';
import { oneLine } from '../../one-line.js';
import type { ChartRefusal, ClusterRefusal, HelmRefusal, HelmResult } from '../result.js';
import { schemaRefusalIn } from './schema.js';
import { templateRefusalIn } from './template.js';

// Only this folder knows Helm's words.

const ADVICE = /\s*Use --debug flag to render out invalid YAML\s*$/;
const NO_ANSWER =
  /^(?:cluster reachability check failed|Kubernetes cluster unreachable|could not get (?:server version|apiVersions|Kubernetes discovery))/;
const AFTER_RENDERING =
  /^[Uu]nable to (?:build kubernetes objects|continue with install)|^.*\b(?:labels|annotations) could not be updated/;
const UNLISTED = /no matches for kind "([^"]*)" in version "([^"]*)"/g;
const SUBCHART = /error unpacking (?:subchart )?(\S+) in \S+: /gy;
const UNLOADABLE = /^(?:validation: |cannot load |Chart\.yaml file is missing|chart illegally|chart file ")/;
const BAD_IGNORE_FILE = /^(?:double-star \(\*\*\) syntax|syntax error in pattern)/;

/** Throws MachineFailed. */
export function readHelm(ended: Ended): HelmResult | ClusterRefusal {
  const { status, stdout, stderr } = ended;
  if (status === 0) return { type: 'printed', output: stdout };
  const start = status === 1 ? stderr.search(/^Error: /m) : -1;
  if (start === -1) return crashIn(ended);
  const error = stderr.slice(start + 'Error: '.length).replace(ADVICE, '');

  // These come first, since they may end in any words of the chart's or of a value.
  const quoting = templateRefusalIn(error) ?? schemaRefusalIn(error) ?? subchartRefusalIn(error);
  if (quoting) return quoting;

  const reason = systemReasonIn(error);
  if (reason) throw new MachineFailed(`cannot run: ${reason}`);
  if (NO_ANSWER.test(error)) throw new MachineFailed('cannot reach the stand-in for a cluster, on loopback');
  if (error.trim() === 'context canceled') throw new MachineFailed('was stopped by a signal');
  if (/^release name (?:check failed|")/.test(error)) return { type: 'release-name' };
  return chartRefusalIn(error) ?? clusterRefusalIn(error) ?? { type: 'refused', cause: oneLine(error) };
}

/** helm-controller has the same code, and Go's limit on the stack is the same everywhere. */
function crashIn(ended: Ended): HelmRefusal {
  if (/^fatal error: stack overflow/m.test(ended.stderr))
    return { type: 'refused', cause: 'it runs out of stack, as when a template or a value holds itself' };
  const panic = /^panic: .*/m.exec(ended.stderr)?.[0];
  if (panic === undefined || systemReasonIn(panic)) throw endedUnexplained(ended);
  return { type: 'refused', cause: oneLine(panic) };
}

function subchartRefusalIn(error: string): HelmRefusal | undefined {
  const isMismatch = /^(?:chart dependencies processing failed: )?type mismatch on /.test(error);
  return isMismatch ? { type: 'subchart-values-no-map' } : undefined;
}

function chartRefusalIn(error: string): ChartRefusal | undefined {
  const folder = [...error.matchAll(SUBCHART)].map(([, name]) => `charts/${name}/`).join('');
  const own = error.replace(SUBCHART, '');
  const refusal = { type: 'chart-unloadable', line: 1, cause: oneLine(error) } as const;
  if (BAD_IGNORE_FILE.test(own)) return { ...refusal, file: '.helmignore' };
  if (folder === '' && !UNLOADABLE.test(own)) return undefined;
  const name = /^cannot load (\w+\.(?:yaml|lock)): /.exec(own)?.[1] ?? 'Chart.yaml';
  return { ...refusal, file: folder + name, line: Number(/\bline (\d+)/.exec(own)?.[1] ?? 1) };
}

function clusterRefusalIn(error: string): ClusterRefusal | undefined {
  if (!AFTER_RENDERING.test(error)) return undefined;
  const distinct = new Map([...error.matchAll(UNLISTED)].map((match) => [match[0], match]));
  const unlisted = [...distinct.values()].map(([, kind = '', apiVersion = '']) => ({ apiVersion, kind }));
  return { type: 'objects-refused', unlisted, cause: oneLine(error) };
}
