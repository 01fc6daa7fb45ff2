import { existsSync } from 'node:fs';
import type { Base } from '../../builder/repository.js';
import type { RepositoryFile } from '../../model/build.js';
import { SETTINGS_FILE } from '../../model/settings.js';
import { type IgnoreComment, type IgnoreTrailer, ignoreTrailersIn } from '../../syntax/ignore-marks.js';
import type { Notice } from '../report.js';
import { commentsOf, earlierComments, isYaml } from './file-comments.js';
import type { Ledger } from './ledger.js';
import type { SecretReasons } from './secret-reasons.js';

const SHORT_ID = 10;
const EDITS_SETTINGS = `The change edits ${SETTINGS_FILE}, and both sides are judged by the new one`;
const REMOVES_SETTINGS = `The change removes ${SETTINGS_FILE}, and both sides are judged without it`;

/** Its `file` is `commit ID`, and its line is in that commit's message. */
export type PlacedTrailer = IgnoreTrailer & { readonly file: string };

/** What a change does to the check itself: its comments, trailers and settings. */
export class ChangeMarks {
  readonly written: ReadonlySet<RepositoryFile>;
  /** The base's comment, for one that the change keeps. */
  readonly earlier: ReadonlyMap<IgnoreComment, IgnoreComment>;

  private constructor(
    private readonly base: Base,
    readonly trailers: readonly PlacedTrailer[],
    private readonly editedSettings: string | undefined,
  ) {
    this.written = new Set(base.edits.flatMap(({ after }) => after ?? []));
    this.earlier = earlierComments(
      base.edits.filter(({ before, after }) => [before, after].some((file) => file && isYaml(file))),
    );
  }

  static async of(base: Base): Promise<ChangeMarks> {
    const [commits, editedSettings] = await Promise.all([base.commitsOnFluxgate(), base.editedSettings()]);
    const trailers = commits.flatMap(({ id, message, ignores }) =>
      ignoreTrailersIn(message, ignores).map((trailer) => ({ ...trailer, file: `commit ${id.slice(0, SHORT_ID)}` })),
    );
    return new ChangeMarks(base, trailers, editedSettings);
  }

  /** `others` are the files that are no YAML, and in which a comment has accepted a finding. */
  notices(ledger: Ledger, others: ReadonlySet<RepositoryFile>, secrets: SecretReasons): Notice[] {
    const trailers = this.trailers
      .filter(({ rules }) => rules.length > 0)
      .map((trailer) => {
        const { file, line, rules, reason } = trailer;
        const idle = ledger.isUsed(trailer) ? '' : ', which accepts nothing here';
        const message = `The change has a trailer for ${rules.join(', ')} in ${file}${idle}: ${reason}`;
        return { type: 'trailer' as const, file, line, rules, reason, message };
      });
    return [...this.onSettings(), ...this.onEntries(), ...this.addedComments(ledger, others, secrets), ...trailers];
  }

  private onSettings(): Notice[] {
    const file = this.editedSettings;
    if (file === undefined) return [];
    return [{ type: 'settings', file, line: 1, message: existsSync(file) ? EDITS_SETTINGS : REMOVES_SETTINGS }];
  }

  private onEntries(): Notice[] {
    return this.base.removedEntries.map((file) => {
      const message = `The change removes the entry ${file}, so it is not checked. If that cluster still runs, Flux fails there`;
      return { type: 'entry', file, line: 1, message };
    });
  }

  private addedComments(ledger: Ledger, others: ReadonlySet<RepositoryFile>, secrets: SecretReasons): Notice[] {
    const kept = earlierComments(this.base.edits.filter(({ after }) => after && others.has(after)));
    const files = [...this.written].filter((file) => isYaml(file) || others.has(file));
    // The folder of a source may hold the root.
    return [...new Map(files.map((file) => [file.path, file])).values()].flatMap((written) => {
      const isMeant = (comment: IgnoreComment): boolean =>
        ledger.isUsed(comment) || (isYaml(written) && !comment.isInText);
      const added = commentsOf(written).filter((comment) => !this.earlier.has(comment) && !kept.has(comment));
      return added
        .filter((comment) => comment.rules.length > 0 && isMeant(comment))
        .map((comment) => (secrets.isSecret(comment.reason) ? ledger.withKnownRules(comment) : comment))
        .map(({ line, rules, reason: own }) => {
          const file = written.path;
          const reason = secrets.shown(own);
          const message = `The change adds an ignore comment for ${rules.join(', ')} at ${file}:${line}: ${reason}`;
          return { type: 'comment' as const, file, line, rules, reason, message };
        });
    });
  }
}
