/** In the order in which `status` lists them: those that need attention first. */
export const STATES = [
  'failing',
  'values-held',
  'chart-stale',
  'upgrade-owed',
  'waiting',
  'suspended',
  'current',
] as const;

export type State = (typeof STATES)[number];

/** One thing that keeps an object from being current. */
export interface Concern {
  readonly state: State;
  /** One line. */
  readonly reason: string;
  /** What a person may run about it. */
  readonly command?: string;
}
