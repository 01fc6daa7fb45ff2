// Endings for `releaseText`, whose next line is the eighth. The cluster tests hold both lists against kustomize.

/** Mostly against the YAML specification. With each, the values that kustomize reads. */
export const ONLY_GO_PARSES = [
  ['  values:\n    a: [\n    1,\n  2\n]\n    b: 3\n', { a: [1, 2], b: 3 }],
  ['  values: {\n  a: {b: 1,\nc: x y}\n}\n', { a: { b: 1, c: 'x y' } }],
  ['  values:\n    a: "x\ny"\n    b: \'x\n    y\'\n    c: |\n      z\n', { a: 'x y', b: 'x y', c: 'z\n' }],
  ['  values:\n    a: "x"#comment\n', { a: 'x' }],
  ['  values:\n    a: &key b\n    *key: 1\n', { a: 'b', b: 1 }],
  ['  values:\n    a: |\n      x\n      \t# y\n', { a: 'x\n\t# y\n' }],
  ['  values:\n    a: [-f, -]\n', { a: ['-f', '-'] }],
];

/** With each, the line at fault. */
export const NOBODY_PARSES = [
  ['  values:\n    a: b: c\n', 9],
  ['  values:\n\ta: 1\n', 9],
  ['  values:\n    a: "1"\n\t\n    b: 2\n', 10],
  ['  values:\n    a: "open\n    b: 1\n', 9],
  ['  values:\n    a: [1, [2]\n    b: 1\n', 9],
  ['  values:\n    a: 1\n   b: 2\n', 10],
  ['  values:\n    a: *missing\n', 9],
  ['  values:\n    a: @x\n', 9],
  ['  values:\n    <<: 1\n', 9],
  ['  suspend: true\n---\na: [1,,2]\n', 10],
];
