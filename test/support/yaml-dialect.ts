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
  ['  values:\n    a: {b: -, c: -}\n', { a: { b: '-', c: '-' } }],
  [String.raw`  values: {"a\'": ["b\'c", "\\'", "\\\'"]}`, { "a'": ["b'c", "\\'", "\\'"] }],
  ['  values:\n    a: "b\\\'\n    c"\n', { a: "b' c" }],
];

/** kustomize builds these, and the `yaml` package cannot be made to read them. */
export const ONLY_GO_READS = [
  '  values:\n    a:\n    >\n      x\n',
  '  values:\n    a: !<!> x\n',
  '...\nunread: [\n',
  '---#comment\n',
  '  values:\n    a: [1]\x85    b: 2\n',
  `  values:\n    a: ${'['.repeat(600)}${']'.repeat(600)}\n`,
  `  values:\n    a:\n      ${'- '.repeat(3000)}x\n`,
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
  [`  values: ${'['.repeat(10_001)}${']'.repeat(10_001)}\n`, 8],
  ['-----\n# comment\n', 8],
  // The YAML specification allows these.
  ['--- !tag\n', 8],
  ['  values:\n    a: "x\\/y"\n', 9],
  ['  values:\n    a: "\\ud83d\\ude00"\n', 9],
  ['  values:\n    a: [https://example.com/?b]\n', 9],
  ['  values:\n    a: &b.c 1\n', 9],
  ['  values:\n    a:\n      -\tx\n', 10],
  ['  values:\n    a: "\x1b[0m"\n', 9],
];
