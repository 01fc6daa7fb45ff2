// For `expression-syntax`. test/flux gives each to the real kustomize-controller.

export const NO_CEL = [
  "status.phase = 'Ready'",
  "status.phase == 'Ready",
  'status.ready and status.synced',
  "status.conditions.exists(e, e.type == 'Ready'",
  'status.ready &&',
  'status.?ready.orValue(false))',
  ' ',
];

export const CEL = [
  "status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'True')",
  "status.?phase.orValue('') in ['Ready', 'Idle',]",
  "metadata.labels[?'a'].hasValue() ? true : {?'b': optional.none()}.size() == 0",
  '// one = two\nstatus.ready // and (\n// more',
  '.status.ready && ! .status.failed',
  "status.message == r'\\' || status.message == '''a ' = b'''",
  'status.share > .5 && status.count >= 0x1Fu && -1 < 1e3',
  "'a'.size() == 1",
];
