import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { openRepository } from '../../../src/builder/repository.js';
import { CannotCheck } from '../../../src/builder/stop.js';
import { Tools } from '../../../src/builder/tools.js';
import { folderWith } from '../../support/check.js';
import { commitAll, committed, git } from '../../support/checkout.js';
import { CLI } from '../../support/fluxgate.js';
import { configMap } from '../../support/objects.js';
import { run } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { applying, CACHE_DIR, checkRepository, repositoryWith } from '../../support/repository.js';

const FLEET = {
  'clusters/prod/sync.yaml': [applying('flux-system', './clusters/prod'), applying('apps', './apps')],
  'apps/a.yaml': configMap('flux-system', 'a', {}),
};
const ROT13 = 'tr a-z n-za-m';

const tools = new Tools(60_000);
afterAll(() => tools.close());
afterEach(() => vi.unstubAllEnvs());

const open = (root) => openRepository([join(root, 'clusters/prod')], { root }, tools);
const changedSince = async (root, revision = 'HEAD') =>
  [...(await (await open(root)).baseAt(revision)).changedPaths].sort();
const textAt = ({ regular }, path) => regular.get(path).read().toString();

function put(root, path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

async function cloneOf(origin, ...flags) {
  const root = folderWith({});
  await git(root, 'clone', '-q', ...flags, `file://${origin}`, '.');
  return root;
}

/** Returns what gives the commands that git has run since. */
function watchGit() {
  const folder = folderWith({ log: '' });
  const script = `#!/bin/sh\necho "$*" >> ${folder}/log\nexec ${program('git')} "$@"\n`;
  writeFileSync(join(folder, 'git'), script, { mode: 0o755 });
  vi.stubEnv('PATH', folder + delimiter + process.env.PATH);
  return () => readFileSync(join(folder, 'log'), 'utf8').split('\n').slice(0, -1);
}

describe('a generated checkout', () => {
  const PATHS = ['apps/b.yaml', 'apps/c.txt', 'apps/deep/d.conf', 'docs/e f.txt', 'docs/é"\n.conf', 'top.txt'];
  const piece = fc.constantFrom('word', '\n', '\r\n', '\r\n', '\r\n', '\r', '\0', '\x01', 'ü', '$Id$', '$Id: 1 $');
  const content = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
  const files = fc.dictionary(fc.constantFrom(...PATHS), content, { minKeys: 3, noNullPrototype: true });
  const rules = ['text', '-text', 'text=auto', 'eol=crlf', 'text=auto eol=crlf', 'crlf=input', 'ident', 'filter=rot'];
  const line = fc.tuple(fc.constantFrom('*.txt', '*.conf'), fc.constantFrom(...rules));
  const checkouts = fc.record({
    files,
    attributes: fc.array(line, { maxLength: 3 }),
    autocrlf: fc.constantFrom('true', 'input', 'false'),
    format: fc.constantFrom('sha1', 'sha256'),
    isSparse: fc.boolean(),
    submodule: fc.constantFrom('none', 'absent', 'checked out'),
  });
  const RUNS = { seed: Number(process.env.CHECKOUT_SEED ?? 1), numRuns: 15, endOnFailure: true };

  async function make({ files, attributes, autocrlf, format, isSparse, submodule }) {
    const origin = repositoryWith({ ...FLEET, ...files });
    await git(origin, 'init', '-q', `--object-format=${format}`);
    await commitAll(origin);
    // Added afterwards, as when a repository adopts them: some blobs then disagree with their attributes.
    put(origin, '.gitattributes', attributes.map((words) => `${words.join(' ')}\n`).join(''));
    if (submodule !== 'none') await git(origin, 'submodule', '-q', 'add', origin, 'apps/vendor');
    await git(origin, 'add', '.gitattributes');
    await git(origin, 'commit', '-qm', 'Attributes');
    const settings = [`core.autocrlf=${autocrlf}`, `filter.rot.clean=${ROT13}`, `filter.rot.smudge=${ROT13}`];
    const root = await cloneOf(origin, ...settings.map((setting) => `--config=${setting}`));
    if (submodule === 'checked out') await git(root, 'submodule', '-q', 'update', '--init');
    if (isSparse) await git(root, 'sparse-checkout', 'set', 'clusters', 'apps');
    return root;
  }

  async function expectToMatchIndex(root, { regular }) {
    const listing = await git(root, 'ls-files', '-z', '--stage', '--recurse-submodules');
    const blobs = [...listing.matchAll(/100\d+ (\w+) 0\t([^\0]*)\0/g)].map(([, id, path]) => [path, id]);
    expect(Object.fromEntries([...regular].map(([path, { id }]) => [path, id]))).toEqual(Object.fromEntries(blobs));
    for (const [path, id] of blobs.filter(([path]) => PATHS.includes(path)))
      expect(regular.get(path).read().toString()).toBe(await git(root, 'cat-file', 'blob', id));
  }

  test('that Git calls clean has no change against HEAD, and each file is its blob', async () => {
    const property = fc.asyncProperty(checkouts, async (checkout) => {
      const root = await make(checkout);
      fc.pre((await git(root, 'status', '--porcelain')) === '');
      const repository = await open(root);
      const base = await repository.baseAt('HEAD');
      expect([[...base.changedPaths], base.isBehind()]).toEqual([[], false]);
      await expectToMatchIndex(root, repository.checkout);
    });
    await fc.assert(property, RUNS);
  });

  test('that is edited has what `git add` then stores', async () => {
    const property = fc.asyncProperty(
      checkouts,
      files,
      fc.subarray(PATHS, { maxLength: 2 }),
      async (checkout, edits, removed) => {
        const attributes = checkout.attributes.filter(([, rule]) => rule !== 'filter=rot');
        const root = await make({ ...checkout, attributes, isSparse: false, submodule: 'none' });
        // Git compares only files as young as the index, so it could change its mind between two looks.
        for (const path of Object.keys(checkout.files)) utimesSync(join(root, path), 1, 1);
        for (const [path, text] of Object.entries(edits)) put(root, path, text);
        for (const path of removed) rmSync(join(root, path), { force: true });
        const repository = await open(root);
        const { changedPaths } = await repository.baseAt('HEAD');
        const seen = [...repository.checkout.regular].map(([path, { id, read }]) => [path, { id, content: read() }]);
        await git(root, 'add', '-A');
        await expectToMatchIndex(root, {
          regular: new Map(seen.map(([path, { id, content }]) => [path, { id, read: () => content }])),
        });
        const staged = await git(root, 'diff', '--cached', '--name-only', '--no-renames', '-z');
        expect([...changedPaths].sort()).toEqual(staged.split('\0').slice(0, -1).sort());
      },
    );
    await fc.assert(property, RUNS);
  });
});

describe('a filter', () => {
  async function filtered() {
    const origin = await committed({ ...FLEET, '.gitattributes': '*.key filter=rot', 'apps/a.key': 'frperg' });
    const mark = join(folderWith({}), 'ran');
    const settings = [`clean=touch ${mark}; ${ROT13}`, `smudge=${ROT13}`, 'required=true'];
    const root = await cloneOf(origin, ...settings.map((setting) => `--config=filter.rot.${setting}`));
    rmSync(mark, { force: true });
    return { root, hasRun: () => existsSync(mark) };
  }

  test('does not run, and its file is what Git has stored', async () => {
    const { root, hasRun } = await filtered();
    // Git now compares each file's content.
    utimesSync(join(root, '.git/index'), 1, 1);
    expect(readFileSync(join(root, 'apps/a.key'), 'utf8')).toBe('secret');
    expect(textAt((await open(root)).checkout, 'apps/a.key')).toBe('frperg');
    expect([await changedSince(root), hasRun()]).toEqual([[], false]);
  });

  test('leaves an edited file unknown until it is added', async () => {
    const { root, hasRun } = await filtered();
    put(root, 'apps/a.key', 'edited');
    put(root, 'apps/kustomization.yaml', 'configMapGenerator: [{name: a, namespace: flux-system, files: [a.key]}]');
    expect(await changedSince(root)).toEqual(['apps/a.key', 'apps/kustomization.yaml']);
    expect(await checkRepository(root)).toMatchObject({
      findings: [],
      unchecked: [{ name: 'apps', reason: expect.stringContaining('through filter=rot; `git add` it') }],
    });
    expect(hasRun()).toBe(false);
    await git(root, 'add', '-A');
    expect(textAt((await open(root)).checkout, 'apps/a.key')).toBe('rqvgrq');
  });
});

describe('the work tree', () => {
  test('has a large file on both sides', async () => {
    const root = await committed({ ...FLEET, 'manual.pdf': Buffer.alloc(17_000_000) });
    expect(await changedSince(root)).toEqual([]);
    rmSync(join(root, 'manual.pdf'));
    const base = await (await open(root)).baseAt('HEAD');
    expect(base.files.regular.get('manual.pdf').read().length).toBe(17_000_000);
  });

  test.each(['outside Git', 'new', 'committed'])('keeps names that are not UTF-8 apart: %s', async (state) => {
    const root = state === 'outside Git' ? repositoryWith(FLEET) : await committed(FLEET);
    for (const [name, letter] of Object.entries({ acute: '\xe9', grave: '\xe8' })) {
      const folder = Buffer.from(`${root}/apps/caf${letter}`, 'latin1');
      mkdirSync(folder);
      writeFileSync(
        Buffer.concat([folder, Buffer.from('/a.yaml')]),
        JSON.stringify(configMap('flux-system', name, {})),
      );
    }
    if (state === 'committed') await commitAll(root);
    expect(await checkRepository(root)).toMatchObject({ findings: [], summary: { objects: 5 } });
    await run('rm', ['-r', join(root, 'apps')]);
  });

  test("is not read through a link that has taken a folder's place", async () => {
    const root = await committed(FLEET);
    const outside = join(folderWith({}), 'apps');
    renameSync(join(root, 'apps'), outside);
    appendFileSync(join(outside, 'a.yaml'), '# outside');
    symlinkSync(outside, join(root, 'apps'));
    const { regular, links } = (await open(root)).checkout;
    expect([[...regular.keys()], [...links]]).toEqual([['clusters/prod/sync.yaml'], ['apps']]);
  });

  test('follows a file that became a folder, and a folder that became a file', async () => {
    const root = await committed({ ...FLEET, one: 'a', 'two/a': 'a' });
    for (const name of ['one', 'two']) rmSync(join(root, name), { recursive: true });
    put(root, 'one/a', 'b');
    put(root, 'two', 'b');
    expect(await changedSince(root)).toEqual(['one', 'one/a', 'two', 'two/a']);
  });

  test('may be a subfolder, also one that Git ignores', async () => {
    const below = (folder) => Object.entries(FLEET).map(([path, content]) => [`${folder}/${path}`, content]);
    const top = await committed({ ...Object.fromEntries([...below('in'), ...below('out')]), '.gitignore': 'out' });
    put(top, 'in/apps/new.txt', '');
    expect(await changedSince(join(top, 'in'))).toEqual(['apps/new.txt']);
    expect((await open(join(top, 'out'))).checkout.regular.size).toBe(2);
  });

  test("has a submodule's files, on each side at its own commit", async () => {
    const root = await committed(FLEET);
    await git(root, 'submodule', '-q', 'add', await committed({ a: 'old', b: 'same' }), 'vendor');
    await commitAll(root);
    put(root, 'vendor/a', 'new');
    await commitAll(join(root, 'vendor'));
    const repository = await open(root);
    const { files, changedPaths } = await repository.baseAt('HEAD');
    expect([...changedPaths]).toEqual(['vendor/a']);
    expect([textAt(files, 'vendor/a'), textAt(repository.checkout, 'vendor/a')]).toEqual(['old', 'new']);
  });

  test('of another owner is refused with the remedy', async () => {
    const root = await committed(FLEET);
    vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null');
    vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
    vi.stubEnv('GIT_TEST_ASSUME_DIFFERENT_OWNER', '1');
    await expect(open(root)).rejects.toThrow(/dubious ownership.*git config --global --add safe.directory \//);
  });

  test('of a partial clone fetches nothing, and says what it lacks', async () => {
    const origin = await committed({ ...FLEET, 'clusters/prod/notes.txt': 'old' });
    put(origin, 'clusters/prod/notes.txt', 'new');
    await commitAll(origin);
    await git(origin, 'config', 'uploadpack.allowFilter', 'true');
    const root = await cloneOf(origin, '--filter=blob:none', '--sparse');
    await git(root, 'sparse-checkout', 'set', 'clusters');
    const repository = await openRepository([], { root }, tools);
    expect(repository.entries).toEqual(['clusters/prod']);
    expect(() => textAt(repository.checkout, 'apps/a.yaml')).toThrow(CannotCheck);
    const { files } = await repository.baseAt('HEAD^');
    expect(() => textAt(files, 'clusters/prod/notes.txt')).toThrow('git cat-file -e');
    expect(await checkRepository(root)).toMatchObject({
      findings: [],
      unchecked: [{ name: 'apps', reason: expect.stringContaining('git sparse-checkout add') }],
    });
  });

  test('takes a few runs of git, however many files there are', async () => {
    const paths = Array.from({ length: 400 }, (_, number) => `docs/${number}.txt`);
    const root = await committed({ ...FLEET, ...Object.fromEntries(paths.map((path) => [path, path])) });
    for (const path of paths.slice(100)) put(root, path, 'edited');
    const commands = watchGit();
    const repository = await open(root);
    const { files, changedPaths } = await repository.baseAt('HEAD');
    for (const file of repository.checkout.regular.values()) file.read();
    expect([changedPaths.size, commands().length]).toEqual([300, 5]);
    expect(paths.map((path) => textAt(files, path))).toEqual(paths);
    expect(commands().slice(5)).toEqual(['cat-file --batch']);
  });
});

test("a commit's hook judges what is staged", async () => {
  const root = await committed(FLEET);
  const hook = `#!/bin/sh\nexec ${process.execPath} ${CLI} check --build --offline --base HEAD --cache-dir ${CACHE_DIR}\n`;
  writeFileSync(join(root, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
  const sound = readFileSync(join(root, 'apps/a.yaml'), 'utf8');
  put(root, 'apps/a.yaml', 'not: an object');
  await git(root, 'add', '-A');
  put(root, 'apps/a.yaml', `${sound}# mended\n`);
  await expect(git(root, 'commit', '-m', 'Half')).rejects.toThrow('deny');
  put(root, 'apps/scratch.yaml', 'not: an object');
  await git(root, 'commit', '-am', 'Whole');
});

describe('the base', () => {
  async function diverged() {
    const root = await committed(FLEET);
    await git(root, 'branch', 'topic');
    put(root, 'theirs.txt', '');
    await commitAll(root);
    await git(root, 'checkout', '-q', 'topic');
    put(root, 'ours.txt', '');
    await commitAll(root);
    return root;
  }

  test("leaves out others' commits, also while they are being merged in", async () => {
    const root = await diverged();
    expect(await changedSince(root, 'main')).toEqual(['ours.txt']);
    await git(root, 'merge', '--no-commit', 'main');
    const index = statSync(join(root, '.git/index')).mtimeMs;
    expect(await changedSince(root, 'main')).toEqual(['ours.txt']);
    expect(statSync(join(root, '.git/index')).mtimeMs).toBe(index);
  });

  test.each([
    ['--no-single-branch', 'lacks the merge base'],
    ['--single-branch', 'has no commit'],
  ])('that a shallow clone (%s) lacks is had by the command in the message', async (flag, reason) => {
    const root = await cloneOf(await diverged(), '--depth=1', flag);
    const { message } = await changedSince(root, 'origin/main').catch((error) => error);
    expect(message).toContain(reason);
    await git(root, .../`git (.*)`/.exec(message)[1].replaceAll('BRANCH', 'main').split(' '));
    expect(await changedSince(root, 'origin/main')).toEqual(['ours.txt']);
  });

  test('must share a commit with HEAD', async () => {
    const root = await committed(FLEET);
    await git(root, 'checkout', '-q', '--orphan', 'other');
    await git(root, 'commit', '-qm', 'Anew');
    await expect(changedSince(root, 'main')).rejects.toThrow('no commit in common');
  });
});
