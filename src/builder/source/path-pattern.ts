import { posix } from 'node:path';
import { RE2JS } from 're2js';
import { CAPTURE } from '../../flux/views/artifact-generator.js';
import type { ObjectId } from '../../model/object-id.js';
import { oncePerKey } from '../../syntax/memoize.js';
import type { Artifact } from '../artifact.js';
import { CannotCheck } from '../stop.js';
import { SourceFails, wayOut } from './failure.js';

const LABEL_VALUE = /^[a-z\d](?:[\w.-]{0,61}[a-z\d])?$/;
const NAME = /^(?!.{254})[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/;

export type Captures = ReadonlyMap<string, string>;

interface Patterned {
  readonly generator: ObjectId;
  readonly name: string;
  readonly names: readonly string[];
  readonly pathPattern: string | undefined;
}

interface Match {
  readonly folder: string;
  readonly captures: Captures;
}

// Each of a generator's hundreds of artifacts asks.
const known = oncePerKey<ReadonlyMap<string, Match & { template: string }>>();

/** Those of the folder for which an entry of a generator gives this name. Throws SourceFails or CannotCheck. */
export function capturesFor(
  wanted: ObjectId,
  entry: Patterned,
  sources: ReadonlyMap<string, Artifact>,
): Captures | undefined {
  const [, alias = '', pattern = ''] = /^@([^/]*)\/(.*)$/.exec(entry.pathPattern ?? '') ?? [];
  const artifact = sources.get(alias);
  if (!artifact) throw fails(entry, 'it must start with @ and the alias of a source');

  const key = JSON.stringify([pattern, entry.names]);
  const match = known(artifact, key, () => byName(matchesIn(artifact, pattern), entry)).get(wanted.name);
  if (match) return match.template === entry.name ? match.captures : undefined;
  const gap = artifact.gapAt(posix.dirname(`${pattern.split('{')[0]}x`), { orBelow: true });
  if (gap) throw new CannotCheck(gap.cause, `${gap.reason}, or ${wayOut(wanted)}`);
  return undefined;
}

export function filledIn(template: string, captures: Captures): string {
  return template.replace(CAPTURE, (written, name: string) => captures.get(name) ?? written);
}

function matchesIn(artifact: Artifact, pattern: string): Match[] {
  let matches: Match[] = [{ folder: '.', captures: new Map() }];
  for (const step of pattern.split('/')) {
    // Text and names take turns.
    const parts = step.split(CAPTURE);
    const names = parts.filter((_, at) => at % 2 === 1);
    const matcher = RE2JS.compile(parts.map((part, at) => (at % 2 === 1 ? '(.+)' : RE2JS.quote(part))).join(''));
    matches = matches.flatMap(({ folder, captures }) =>
      artifact.list(folder).flatMap((name) => {
        const found = matcher.matcher(name);
        const path = posix.join(folder, name);
        if (!artifact.isFolder(path) || !found.matches()) return [];
        const own = names.map((one, at) => [one, found.group(at + 1) ?? ''] as const);
        return { folder: path, captures: new Map([...captures, ...own]) };
      }),
    );
  }
  return matches;
}

/** One folder that gives no name, or the name of another, stops the whole generator. */
function byName(matches: readonly Match[], entry: Patterned): Map<string, Match & { template: string }> {
  const named = new Map<string, Match & { template: string }>();
  for (const match of matches) {
    const lowered = new Map([...match.captures].map(([key, value]) => [key, value.toLowerCase()]));
    const odd = [...lowered.values()].find((value) => !LABEL_VALUE.test(value));
    if (odd) throw fails(entry, `${match.folder} gives "${odd}", which no label can hold; rename the folder`);
    for (const template of entry.names) {
      const name = filledIn(template, lowered);
      const twin = named.get(name);
      if (!NAME.test(name)) throw fails(entry, `${match.folder} gives "${name}", which is no name; change either`);
      if (twin)
        throw fails(entry, `${twin.folder} and ${match.folder} both give "${name}"; use each capture in the name`);
      named.set(name, { ...match, template });
    }
  }
  return named;
}

function fails({ generator }: Patterned, why: string): SourceFails {
  return new SourceFails(generator, ['spec', 'pathPattern'], `the generator makes no artifact: ${why}`);
}
