import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SETTINGS_FILE } from '../../model/settings.js';
import { TRAILER } from '../../syntax/ignore-marks.js';
import { shownPath } from '../files.js';
import { blobsIn, workTreeAround } from '../git.js';
import type { Checkout } from './checkout.js';
import { withLineFeeds } from './conversion.js';

export interface Commit {
  readonly id: string;
  readonly message: string;
  /** The values of its `Fluxgate-Ignore` trailers, as Git reads them. */
  readonly ignores: readonly string[];
}

/** Those after the base, up to HEAD, whose message names fluxgate. Oldest first. */
export async function commitsOnFluxgate(base: string, { git, facts }: Checkout): Promise<Commit[]> {
  if (facts.head === undefined || facts.head === base) return [];
  const format = `--format=%H%x00%B%x00%(trailers:key=${TRAILER},valueonly,unfold)%x00`;
  const plainly = ['--encoding=UTF-8', '--no-show-signature', '--no-notes', '--reverse'];
  const output = await git.run(['log', format, ...plainly, '-i', '--grep=fluxgate', `${base}..${facts.head}`, '--']);
  const records = output.toString().matchAll(/(\w+)\0([^\0]*)\0([^\0]*)\0/g);
  return Array.from(records, ([, id = '', message = '', values = '']) => {
    return { id, message, ignores: values.split('\n').slice(0, -1) };
  });
}

/** The path of the settings file, if it differs from the commit's. It is at the work tree's top, wherever the root is. */
export async function editedSettings(commit: string, { git }: Checkout): Promise<string | undefined> {
  const path = join(workTreeAround(git.folder) ?? git.folder, SETTINGS_FILE);
  const asked = git.run(['cat-file', '--batch', '--follow-symlinks'], { input: `${commit}:${SETTINGS_FILE}\n` });
  const output = await asked.catch(() => undefined);
  // A partial clone lacks the blob only if it is not the one that is checked out.
  if (!output) return shownPath(path);
  const [before] = blobsIn(output).values();
  const after = existsSync(path) ? readFileSync(path) : undefined;
  const [was, is] = [before, after].map((content) => content && withLineFeeds(content).toString('latin1'));
  if (was === is) return undefined;
  const isIgnored = was === undefined && (await git.run(['check-ignore', '--', path], { mayBeNo: true })).length > 0;
  return isIgnored ? undefined : shownPath(path);
}
