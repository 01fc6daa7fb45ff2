import { ApiClient } from '../src/kube/api-client.js';
import { loadContext } from '../src/kube/kubeconfig.js';
import { Resources } from '../src/kube/resources.js';
import { seconds } from './cpu-time.js';
import { median } from './statistics.js';

export const KINDS = ['HelmRelease', 'HelmChart', 'GitRepository'];
const ROUNDS = 3;
const MOST_OVER_LISTING = 2;

/** The seconds that it takes only to list the objects, the kinds side by side. */
export async function timeListing(plane) {
  const resources = new Resources(new ApiClient(loadContext(plane.kubeconfig)));
  const list = async (kind) => {
    for await (const page of resources.pages(kind, '')) void page;
  };
  const times = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const started = performance.now();
    await Promise.all(KINDS.map(list));
    times.push((performance.now() - started) / 1000);
  }
  return median(times);
}

/** The row for work that has to list those objects. */
export function overListing(name, taken, listing) {
  const ratio = taken / listing;
  return {
    name: `${name}, over listing them`,
    figure: `${ratio.toFixed(2)} (${seconds(taken)} against ${seconds(listing)})`,
    target: `at most ${MOST_OVER_LISTING}`,
    met: ratio <= MOST_OVER_LISTING,
  };
}
