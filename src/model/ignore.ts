/** A comment, trailer or exemption that is meant to lift findings, with what a run has learnt of it. */
export interface Ignore {
  readonly form: 'comment' | 'trailer' | 'misplaced-trailer' | 'exemption';
  /** The ids that it names; none if it is malformed. */
  readonly rules: readonly string[];
  /** Those of them that ran where it stands, and found nothing there. */
  readonly idle: readonly string[];
}
