/** The feature gates of Flux's controllers that change what is built or planned. */
export const FEATURE_GATES = [
  'StrictPostBuildSubstitutions',
  'UseHelm3Defaults',
  'DisableChartDigestTracking',
] as const;

export type FeatureGate = (typeof FEATURE_GATES)[number];

/** Those that a cluster sets. */
export type FeatureGates = Readonly<Partial<Record<FeatureGate, boolean>>>;

const SETTING = new RegExp(`(${FEATURE_GATES.join('|')})=(\\w+)`, 'g');
// As Go reads a boolean.
const TRUE = /^(?:1|t|true)$/i;

/** The first text that sets a gate decides it. */
export function featureGatesIn(texts: readonly string[]): FeatureGates {
  const settings = texts.flatMap((text) => [...text.matchAll(SETTING)]).toReversed();
  return Object.fromEntries(settings.map(([, gate = '', value = '']) => [gate, TRUE.test(value)]));
}
