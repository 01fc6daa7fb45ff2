import fc from 'fast-check';
import { expect, test } from 'vitest';
import { traceValues } from '../../../src/syntax/go-template/trace-values.js';

const mayRead = (text, path) =>
  traceValues([{ prefix: [], texts: [text] }]).mayRead(
    path.split('.').map((step) => (/\d/.test(step) ? Number(step) : step)),
  );

test.each([
  ['{{ .Values.a.b }}', 'a.b', 'a.c'],
  ['{{ with .Values.a }}{{ .b }}{{ else }}{{ .Values.c }}{{ end }}{{ .b }}', 'a.b', 'b'],
  ['{{ if .Values.a }}{{ else if .Values.b.c }}{{ else }}{{ $.Values.d }}{{ end }}', 'd', 'a.x'],
  ['{{ range $i, $e := .Values.list }}{{ $e.name }}{{ $i }}{{ end }}', 'list.0.name', 'list.0.nmae'],
  ['{{- $a := .Values.a | default dict -}}{{ toYaml $a.b }}', 'a.b.any', 'a.c'],
  ['{{ $a := "" }}{{ if .Values.on }}{{ $a = .Values.a }}{{ end }}{{ $a.b }}', 'a.b', 'a.c'],
  ['{{ index .Values "a-b" "c" }}{{ (.Values.d).e }}{{ dig "f" "g" 1 .Values }}', 'f.g', 'a-b.d'],
  ['{{ index .Values.a .Release.Name }}', 'a.any', 'b'],
  ['{{ define "x" }}{{ .part.b }}{{ end }}{{ include "x" (dict "part" .Values.a "root" $) }}', 'a.b', 'a.c'],
  ['{{ define "x" }}{{ .Values.a }}{{ end }}{{ include (print "x") . }}', 'a', 'b'],
  ['{{ define "x" }}{{ include "x" .next }}{{ end }}{{ include "x" .Values.a }}', 'a.next.next.any', 'b'],
  ['{{/* .Values.b }} */}}{{ printf "}} .Values.b" .Values.a }}', 'a', 'b'],
  ['{{ $all := dict }}{{ $_ := set $all "a" .Values.a }}{{ toYaml $all }}', 'a.any', 'b'],
  ['{{ $at := .Values.a }}{{ range .Values.keys }}{{ $at = index $at . }}{{ end }}', 'a.b.c.d', 'b'],
])('%s may read %s, and not %s', (text, read, unread) => {
  expect([mayRead(text, read), mayRead(text, unread)]).toEqual([true, false]);
});

test('any text ends without an error', () => {
  const piece = fc.constantFrom(
    ...'{{ }} {{- -}} /* */ ( ) | := = " ` $a . .Values.a end else range with define "x" include dict index set'.split(
      ' ',
    ),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => typeof mayRead(pieces.join(' '), 'a') === 'boolean'),
    { numRuns: 2000 },
  );
});
