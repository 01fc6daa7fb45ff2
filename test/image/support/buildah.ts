import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { mustRun, run, startProcess } from '../../support/processes.js';

// It needs no container runtime and no cgroups, and shares the machine's network.
const ISOLATION = ['--isolation', 'chroot'];

function innermostOf(pid) {
  const child = parseInt(spawnSync('pgrep', ['--parent', `${pid}`], { encoding: 'utf8' }).stdout);
  return child ? innermostOf(child) : pid;
}

/** buildah with a store of its own in this folder, so that the machine's images are neither used nor changed. */
export function buildahIn(store) {
  const flags = ['--root', join(store, 'root'), '--runroot', join(store, 'run')];
  const buildah = async (...args) => (await mustRun('buildah', [...flags, ...args])).trim();
  const buildFlags = [...flags, 'build', ...ISOLATION, '--layers', '--pull-never', '--format', 'docker'];
  return Object.assign(buildah, {
    build: (args) => mustRun('buildah', [...buildFlags, ...args]),
    tryBuild: (args) => run('buildah', [...buildFlags, ...args]),
    /** A fresh container, which runs as the image's user and with its environment. */
    async containerOf(image) {
      const name = await buildah('from', '--pull-never', image);
      const { config } = JSON.parse(await buildah('inspect', '--type', 'image', image)).Docker;
      const argsFor = (options, command) => [...flags, 'run', ...ISOLATION, ...options, name, '--', ...command];
      return {
        config,
        root: await buildah('mount', name),
        run: (options, command) => run('buildah', argsFor(options, command)),
        /** `through` is a program that starts buildah. */
        start(options, command, through = []) {
          const [program, ...args] = [...through, 'buildah', ...argsFor(options, command)];
          const running = startProcess(program, args);
          // The container's program is below two of buildah's own, and would outlive a buildah that is killed.
          const innermostPid = () => innermostOf(running.pid);
          let hasEnded = false;
          void running.exited.then(() => (hasEnded = true));
          function stop(signal = 'SIGKILL') {
            if (!hasEnded) process.kill(innermostPid(), signal);
            return running.exited;
          }
          return { ...running, innermostPid, stop };
        },
      };
    },
  });
}
