import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { admissionReview, startFluxgate } from '../support/fluxgate.js';
import { helmRelease } from '../support/objects.js';

test("80 bodies of 6 MB at once take under two thirds of the chart's memory limit", async () => {
  const [, limitMiB] = /^(\d+)Mi$/.exec(
    parse(readFileSync('charts/fluxgate/values.yaml', 'utf8')).resources.limits.memory,
  );
  const [, NODE_OPTIONS] = /NODE_OPTIONS=(\S+)/.exec(readFileSync('Dockerfile', 'utf8'));
  const server = await startFluxgate([], { env: { NODE_OPTIONS } });
  onTestFinished(server.stop);

  const release = (letter) => helmRelease('a', 'b', { values: { text: letter.repeat(3e6) } });
  const body = Buffer.from(JSON.stringify(admissionReview(release('x'), release('y'))));
  async function send() {
    const { status } = await server.post('/mutate', body);
    return status === 429 ? send() : status;
  }
  expect(await Promise.all(Array.from({ length: 80 }, send))).toEqual(Array(80).fill(200));

  const [, peakKiB] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.process.pid}/status`, 'utf8'));
  expect(peakKiB / 1024).toBeLessThan((limitMiB * 2) / 3);
});
