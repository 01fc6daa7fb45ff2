import { call } from '../test/support/https.js';
import { load } from './load.js';
import { startPeer, startUnheard } from './servers.js';
import { median } from './statistics.js';
import { sampleReview, TEN_CEL_RULES } from './workload.js';

const [ROUNDS, SECONDS] = [5, 2];

export default async function reviews() {
  const fluxgate = await startUnheard();
  const withCel = await startUnheard(TEN_CEL_RULES);
  const [opa, floor] = [await startPeer('opa', fluxgate), await startPeer('floor', fluxgate)];
  const ca = fluxgate.ca();
  const [same, distinct] = [false, true].map((flag) => sampleReview({ distinct: flag }));
  const series = {
    opa: [opa, '/', same],
    floor: [floor, '/validate', same],
    validate: [fluxgate, '/validate', same],
    mutate: [fluxgate, '/mutate', same],
    cel: [withCel, '/validate', same],
    'new opa': [opa, '/', distinct],
    'new validate': [fluxgate, '/validate', distinct],
    'new mutate': [fluxgate, '/mutate', distinct],
  };
  const runs = [];
  try {
    for (const [{ url }, path] of [series.opa, series.validate]) {
      const { json } = await call(url + path, { method: 'POST', ca, body: same.replace('op: replace', 'op: replays') });
      if (json.response.allowed) throw new Error(`${url} admits a broken patch, so it is not doing the work`);
    }
    await requireCelRules(withCel, same);
    // In turns, so that a slow moment hits all alike. The first round warms up.
    for (let round = 0; round <= ROUNDS; round += 1) {
      const run = {};
      for (const [name, [server, path, body]] of Object.entries(series))
        run[name] = await load({ port: server.port, path, ca: server.ca() }, body, SECONDS);
      if (round > 0) runs.push(run);
    }
  } finally {
    await Promise.all([fluxgate, withCel, opa, floor].map((server) => server.stop()));
  }

  const row = (name, ours, theirs, measure, target, meets) => {
    const ratio = median(runs.map((run) => run[ours][measure] / run[theirs][measure]));
    const [one, other] = [ours, theirs].map((key) =>
      median(runs.map((run) => run[key][measure])).toFixed(measure === 'rate' ? 0 : 1),
    );
    return {
      name,
      figure: `${ratio.toFixed(2)} (${one} against ${other}${measure === 'rate' ? '/s' : ' ms'})`,
      target,
      met: meets(ratio),
    };
  };
  const ofPhases = ['validate', 'mutate'].flatMap((phase) => [
    row(`${phase}, re-applied: throughput over OPA's`, phase, 'opa', 'rate', 'at least 3', (ratio) => ratio >= 3),
    row(
      `${phase}, re-applied: throughput over the floor's`,
      phase,
      'floor',
      'rate',
      'at least 0.75',
      (ratio) => ratio >= 0.75,
    ),
    row(`${phase}, re-applied: p99 over OPA's`, phase, 'opa', 'p99', 'under 0.5', (ratio) => ratio < 0.5),
    row(
      `${phase}, new patches: throughput over OPA's`,
      `new ${phase}`,
      'new opa',
      'rate',
      'at least 1',
      (ratio) => ratio >= 1,
    ),
  ]);
  const name = "validate with ten CEL rules, re-applied: throughput over OPA's";
  return [...ofPhases, row(name, 'cel', 'opa', 'rate', 'at least 2', (ratio) => ratio >= 2)];
}

async function requireCelRules({ url, ca }, review) {
  const answerTo = async (body) => (await call(`${url}/validate`, { method: 'POST', ca: ca(), body })).json.response;
  const { allowed, warnings } = await answerTo(review);
  if (!allowed || warnings) throw new Error('the sample release does not pass the CEL rules');
  const hasty = await answerTo(review.replace('"interval":"1h"', '"interval":"1s"'));
  if (hasty.allowed) throw new Error('a short interval is admitted, so the CEL rules are not loaded');
}
