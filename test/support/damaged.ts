const WRONG = [null, 0, true, '', 'a\nb', [], [null], {}, { toString: 1, name: [] }];

/** Every copy of the value with one field replaced. */
export function* damaged(value) {
  yield* WRONG;
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    for (const wrong of damaged(child))
      yield Array.isArray(value) ? value.with(key, wrong) : { ...value, [key]: wrong };
  }
}
