import { load } from './load.js';
import { startUnheard } from './servers.js';
import { MIB } from './statistics.js';
import { sampleReview } from './workload.js';

const [MINUTES, SAMPLES_A_MINUTE] = [10, 6];

export default async function soak() {
  const server = await startUnheard();
  const body = sampleReview({ distinct: true });
  const samples = [];
  let reviews = 0;
  try {
    while (samples.length < MINUTES * SAMPLES_A_MINUTE) {
      const path = samples.length % 3 === 2 ? '/mutate' : '/validate';
      reviews += (await load({ port: server.port, path, ca: server.ca() }, body, 60 / SAMPLES_A_MINUTE)).count;
      samples.push((await server.metric('process_resident_memory_bytes')) / MIB);
    }
  } finally {
    await server.stop();
  }
  const peak = (from, to) => Math.max(...samples.slice(from * SAMPLES_A_MINUTE, to * SAMPLES_A_MINUTE));
  const [early, late] = [peak(0, 3), peak(MINUTES - 3, MINUTES)];
  const figure = `${(late / early).toFixed(2)} (${late.toFixed(0)} against ${early.toFixed(0)} MiB, ${(reviews / 1e6).toFixed(1)} million reviews)`;
  return [
    {
      name: 'ten minutes of distinct objects: memory in the last three over the first three',
      figure,
      target: 'at most 1.1',
      met: late / early <= 1.1,
    },
  ];
}
