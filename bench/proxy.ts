import { Agent } from 'node:https';
import { startControlPlane } from '../test/support/control-plane.js';
import { call } from '../test/support/https.js';
import { helmRelease, noteRenderers, pathOf } from '../test/support/objects.js';
import { installedSnapshot, startProxy } from '../test/support/proxy.js';

const WARM_UP = 300;
const ROUNDS = 500;

function clientFor({ url, ca, token }) {
  const agent = new Agent({ keepAlive: true, ca });
  return async (method, path, body?, type = 'application/json') => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const answer = await call(url + path, { method, body, agent, headers });
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.text}`);
    return answer.json;
  };
}

/** Median milliseconds for each client. They take turns, so that a busy moment costs both alike. */
async function medians(clients, act) {
  const times = clients.map(() => []);
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const [index, client] of clients.entries()) {
      const start = performance.now();
      await act(client, `release-${index}`, round);
      if (round >= WARM_UP) times[index].push(performance.now() - start);
    }
  }
  return times.map((list) => list.sort((one, other) => one - other)[ROUNDS / 2]);
}

export default async function measureProxy() {
  const plane = await startControlPlane();
  let proxy;
  try {
    proxy = await startProxy(['--kubeconfig', plane.kubeconfig]);
    const clients = [{ url: plane.url, ca: plane.authority.cert, token: plane.token }, proxy].map(clientFor);
    const release = (name, note) => helmRelease('default', name, { postRenderers: noteRenderers(note) });
    const writeRow = async (name, query, type, bodyOf) => {
      const [direct, proxied] = await medians(clients, async (client, object, round) => {
        const edited = release(object, `${name.length}-${round}`);
        const stored = await client('PATCH', pathOf(edited) + query, bodyOf(edited), type);
        if (client === clients[1] && !stored.metadata.annotations) throw new Error('the write was not stamped');
      });
      const figure = `${(proxied / direct).toFixed(1)} times (${proxied.toFixed(1)} ms, direct ${direct.toFixed(1)} ms)`;
      return { name: `proxy, reviewed ${name}`, figure, target: 'at most 3 times', met: proxied <= 3 * direct };
    };

    // Each write edits a post-renderer of a release that helm-controller 1.5 has installed.
    for (const name of ['release-0', 'release-1']) {
      const object = release(name, 'first');
      await plane.api('POST', pathOf(object, ''), object);
      await plane.api('PATCH', `${pathOf(object)}/status`, { status: { history: [installedSnapshot(name)] } });
    }
    const writes = [
      await writeRow('merge patch', '', 'application/merge-patch+json', ({ spec }) => ({ spec })),
      await writeRow(
        'server-side apply',
        '?fieldManager=bench&force=true',
        'application/apply-patch+yaml',
        (all) => all,
      ),
    ];

    const [direct, proxied] = await medians(clients, (client) => client('GET', pathOf(release('release-0', ''))));
    const added = proxied - direct;
    const figure = `adds ${added.toFixed(2)} ms to ${direct.toFixed(2)} ms`;
    return [{ name: 'proxy, passed-through read', figure, target: 'adds under 2 ms', met: added < 2 }, ...writes];
  } finally {
    await proxy?.stop();
    await plane.stop();
  }
}
