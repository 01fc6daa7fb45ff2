// Comparing takes quadratic time, and no name in Kubernetes is longer.
const MAX_NAME_LENGTH = 320;

/** The known name that a mistyped one most likely stands for, if any is close. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');
  const wanted = plain(typed);
  if (wanted.length > MAX_NAME_LENGTH) return undefined;
  let best: string | undefined;
  // Two slips in a long name, one in a short one.
  let bestDistance = wanted.length > 5 ? 3 : 2;
  for (const name of known) {
    const candidate = plain(name);
    if (Math.abs(candidate.length - wanted.length) >= bestDistance) continue;
    const distance = editDistance(wanted, candidate);
    if (distance >= bestDistance) continue;
    best = name;
    bestDistance = distance;
  }
  return best;
}

/** Two neighbours in the wrong order are one slip. */
function editDistance(one: string, other: string): number {
  let above: number[] = [];
  let row = Array.from({ length: other.length + 1 }, (_, column) => column);
  for (let index = 0; index < one.length; index++) {
    const twoAbove = above;
    above = row;
    row = [index + 1];
    for (let column = 0; column < other.length; column++) {
      const replaced = (above[column] ?? 0) + (one[index] === other[column] ? 0 : 1);
      const isSwap = one[index] === other[column - 1] && one[index - 1] === other[column];
      const swapped = isSwap ? (twoAbove[column - 1] ?? 0) + 1 : Infinity;
      row.push(Math.min(replaced, swapped, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
  }
  return row.at(-1) ?? 0;
}

/** The one name that is this one with words added at an end, or dropped there: `prod-files` for `files`. */
export function onlyOverlapping(name: string, candidates: readonly string[]): string | undefined {
  const isLonger = (long: string, short: string): boolean => long.startsWith(`${short}-`) || long.endsWith(`-${short}`);
  const [only, second] = new Set(candidates.filter((other) => isLonger(other, name) || isLonger(name, other)));
  return second === undefined ? only : undefined;
}
