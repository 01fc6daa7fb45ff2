import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { shownPath } from '../builder/files.js';
import { workTreeAround } from '../builder/git.js';
import { policyFileFrom } from '../engine/policy/load.js';
import type { ParsedPolicy } from '../engine/policy/parse.js';
import { SETTINGS_FILE } from '../model/settings.js';
import type { FieldPath } from '../syntax/json.js';
import { decodeText, readFailure } from '../syntax/text.js';

const MISNAMED = '.fluxgate.yml';
// What a ConfigMap holds, so that the webhook can take the same file.
const MAX_BYTES = 2 ** 20;

export interface SettingsFile extends Pick<ParsedPolicy, 'policy' | 'build'> {
  /** Its real folder. */
  readonly folder: string;
  /** The real path for one that is written at this field of `build`. Throws unless it is there, in the work tree. */
  pathOf(written: string, type: 'file' | 'folder', field: FieldPath): string;
}

/** The settings of the repository that these paths lie in. Throws with the place of each mistake. */
export async function settingsAround(paths: readonly string[]): Promise<SettingsFile | undefined> {
  const starts = new Set(paths.map(realFolderOf));
  const [folder, other] = new Set([...starts].flatMap((start) => folderFor(start) ?? []));
  if (folder === undefined) return undefined;
  const file = shownPath(join(folder, SETTINGS_FILE));
  if (other !== undefined)
    throw new Error(`${file} and ${shownPath(join(other, SETTINGS_FILE))} both apply; name one repository at a time`);

  const { policy, build, mistakeAt } = await policyFileFrom(textIn(folder, file), file);
  const pathOf: SettingsFile['pathOf'] = (written, type, field) => {
    try {
      return shownPath(realPathIn(folder, written, type));
    } catch (error) {
      throw new Error(mistakeAt(['build', ...field], `cannot read ${written}: ${readFailure(error)}`), {
        cause: error,
      });
    }
  };
  return { folder, policy, build, pathOf };
}

/** What is no file or folder, such as standard input, is taken to come from the current folder. */
function realFolderOf(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return realpathSync(path);
    if (stats.isFile()) return realpathSync(dirname(path));
  } catch {
    // An editor's text may have no file yet. Of any other path, the command says why it cannot be read.
    if (dirname(path) !== path) return realFolderOf(dirname(path));
  }
  return process.cwd();
}

/** A path outside Git may lie in an export of a repository, or have been rendered from the current one. */
function folderFor(start: string): string | undefined {
  const top = workTreeAround(start);
  if (top !== undefined) return holdsSettings(top) ? top : undefined;
  const here = process.cwd();
  return nearestAbove(start) ?? (start === here ? undefined : folderFor(here));
}

// Anyone may have put a file into a folder such as /tmp.
function nearestAbove(folder: string): string | undefined {
  const isShared = (statSync(folder).mode & 0o1000) !== 0;
  if (!isShared && holdsSettings(folder)) return folder;
  return dirname(folder) === folder ? undefined : nearestAbove(dirname(folder));
}

function holdsSettings(folder: string): boolean {
  if (lstatSync(join(folder, SETTINGS_FILE), { throwIfNoEntry: false })) return true;
  const misnamed = join(folder, MISNAMED);
  if (existsSync(misnamed)) throw new Error(`${shownPath(misnamed)} is not read; rename it to ${SETTINGS_FILE}`);
  return false;
}

function textIn(folder: string, file: string): string {
  try {
    const path = realPathIn(folder, SETTINGS_FILE, 'file');
    if (statSync(path).size > MAX_BYTES) throw new Error('it is larger than 1 MiB');
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new Error(`cannot read ${file}: ${readFailure(error)}`, { cause: error });
  }
}

/** The file may be a stranger's, so no link leads out of the work tree, or to the logins that CI leaves in `.git`. */
function realPathIn(top: string, written: string, type: 'file' | 'folder'): string {
  const path = realpathSync.native(resolve(top, written));
  const fromTop = relative(realpathSync.native(top), path);
  const steps = fromTop.split(sep);
  if (isAbsolute(fromTop) || steps[0] === '..' || steps.includes('.git'))
    throw new Error('it leads out of the work tree');
  const stats = statSync(path);
  if (!(type === 'file' ? stats.isFile() : stats.isDirectory())) throw new Error(`it is not a ${type}`);
  return path;
}
