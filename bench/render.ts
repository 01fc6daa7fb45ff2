import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../src/builder/tools.js';
import { startChartServer } from '../test/support/chart-server.js';
import { CLI } from '../test/support/fluxgate.js';
import { startGitServer } from '../test/support/git-server.js';
import { scratchDir } from '../test/support/processes.js';
import { cpuSeconds, fleetOf, seconds } from './cpu-time.js';
import { CHART, fleetFiles } from './render-workload.js';
import { median } from './statistics.js';

const FEW = 50;
const ROUNDS = 3;

const fluxgate = (...args) => [process.execPath, CLI, ...args, 'cluster'];
const checked = (releases) => new RegExp(`and ${releases} releases: 0 denied, 0 warnings`);

/** In turns, so that all meet the same machine. */
async function againstPeers(root, newHome) {
  const printsAll = new RegExp(
    `app-${FEW - 1}\\.example\\.com[^]*kind: Ingress|kind: Ingress[^]*app-${FEW - 1}\\.example\\.com`,
  );
  const peers = {
    'flux-local': ['build', 'all', '--enable-helm', 'cluster'],
    flate: ['build', 'all', '--no-progress', '--path', 'cluster'],
  };
  const times = { cold: [], warm: [], 'flux-local': [], flate: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const own = { root, home: newHome(), expected: checked(FEW) };
    times.cold.push(await cpuSeconds(fluxgate('check', '--build'), own));
    times.warm.push(await cpuSeconds(fluxgate('check', '--build'), own));
    for (const [peer, args] of Object.entries(peers).filter(([name]) => findProgram(name))) {
      times[peer].push(await cpuSeconds([peer, ...args], { root, home: newHome(), expected: printsAll }));
    }
  }

  const against = (peer, target, most, cache = 'cold') => {
    const name = `check --build, ${FEW} releases, ${cache}: CPU time over ${peer}'s, cold`;
    const own = median(times[cache]);
    if (times[peer].length === 0) return { name, figure: `${peer} is not on PATH`, target };
    const other = median(times[peer]);
    return {
      name,
      figure: `${(own / other).toFixed(2)} (${seconds(own)} and ${seconds(other)})`,
      target,
      met: own <= most * other,
    };
  };
  return [
    against('flux-local', 'at most 0.5', 0.5),
    against('flate', 'at most 2', 2),
    against('flate', 'at most 0.5', 0.5, 'warm'),
  ];
}

export default async function measureRender() {
  const scratch = scratchDir();
  const [git, charts] = await Promise.all([startGitServer(), startChartServer()]);
  const newHome = () => mkdtempSync(join(scratch.path, 'home-'));
  try {
    await charts.publish(CHART);
    const filesFor = (gitUrl) => fleetFiles(FEW, { chartsUrl: charts.url, gitUrl });
    return await againstPeers(await fleetOf('fleet', filesFor, git), newHome);
  } finally {
    git.stop();
    charts.stop();
    scratch.remove();
  }
}
