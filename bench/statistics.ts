export function percentile(values, fraction) {
  return values.toSorted((one, other) => one - other)[
    Math.min(values.length - 1, Math.floor(values.length * fraction))
  ];
}

export const median = (values) => percentile(values, 0.5);

export const MIB = 1024 * 1024;
