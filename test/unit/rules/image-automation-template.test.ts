import { expect, test } from 'vitest';
import { findings, imageAutomation } from '../../support/rules.js';

function check(messageTemplate, version = 'v1') {
  const object = imageAutomation({ git: { commit: { messageTemplate } } });
  const apiVersion = `image.toolkit.fluxcd.io/${version}`;
  return findings('image-automation-template', { ...object, apiVersion }, { fromFile: true });
}

test.each([
  ['deny', '{{range .Updated.Images}}{{println .}}{{end}}', 'v1'],
  ['deny', '{{ len ($.Updated.Files) }}', 'v1'],
  ['deny', '{{ range $file, $_ := .Changed.ImageResult.Files }}{{ $file }}{{ end }}', 'v1'],
  ['warn', '{{ .Updated.Images }}', 'v1beta2'],
  ['warn', '{{ if .Values.long }}{{ .Updated.Images }}{{ end }}', 'v1'],
  ['warn', '{{ with .Values.long }}{{ $.Updated.Images }}{{ end }}', 'v1'],
  ['warn', '{{ or .Values.text .Updated.Images }}', 'v1'],
])('%s for %s in %s', (severity, template, version) => {
  expect(check(template, version)).toEqual([expect.stringMatching(`^${severity} spec.git.commit.messageTemplate`)]);
});

test.each([
  undefined,
  '{{ range .Changed.Changes }}{{ .NewValue }}{{ end }}',
  'No .Updated here {{/* .Updated */}} {{ ".Updated" }}',
  '{{ with .Values }}{{ .Updated }}{{ end }} {{ .Values.Updated }}',
])('passes %s', (template) => {
  expect(check(template)).toEqual([]);
});
