import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { createGunzip } from 'node:zlib';
import { mustRun, scratchDir } from './processes.js';

/** Git's smart HTTP protocol, for fetching only, over repositories that `commit` makes. `login` is `USER:PASSWORD`. */
export async function startGitServer({ login } = {}) {
  const scratch = scratchDir();
  const env = { PATH: process.env.PATH, HOME: scratch.path, GIT_CONFIG_NOSYSTEM: '1' };
  const requests = [];
  const gitIn = (name, args, moreEnv) =>
    mustRun('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: join(scratch.path, name),
      env: { ...env, ...moreEnv },
    });
  const server = createServer((request, response) => {
    requests.push(request.method);
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`) {
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    const advertise = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${advertise ? 'advertisement' : 'result'}`);
    if (advertise) response.write('001e# service=git-upload-pack\n0000');
    const repository = join(scratch.path, request.url.split('/')[1]);
    const git = spawn(
      'git',
      ['upload-pack', '--stateless-rpc', ...(advertise ? ['--advertise-refs'] : []), repository],
      { env },
    );
    git.stdin.on('error', () => {});
    (request.headers['content-encoding'] === 'gzip' ? request.pipe(createGunzip()) : request).pipe(git.stdin);
    git.stdout.pipe(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return {
    /** The method of each request so far. Listing refs takes a GET, and fetching a POST. */
    requests,
    /** Runs git in a repository. */
    git: gitIn,
    urlOf: (name) => `http://127.0.0.1:${server.address().port}/${name}`,
    /** Files by path; one that is no string or Buffer is written as JSON, which is YAML. Resolves with the commit's hash. */
    async commit(name, files) {
      const cwd = join(scratch.path, name);
      const git = (...args) => gitIn(name, args);
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, path)), { recursive: true });
        const isWritten = typeof content === 'string' || Buffer.isBuffer(content);
        writeFileSync(join(cwd, path), isWritten ? content : JSON.stringify(content));
      }
      if (!existsSync(join(cwd, '.git'))) await git('init', '-q', '-b', 'main');
      await git('add', '-A');
      await git('commit', '-q', '-m', 'Change');
      return (await git('rev-parse', 'HEAD')).trim();
    },
    stop() {
      server.closeAllConnections();
      server.close();
      scratch.remove();
    },
  };
}
