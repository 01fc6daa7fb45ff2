import { rmSync } from 'node:fs';
import { shape, text, type ViewOf } from '../../flux/view.js';
import type { JsonObject } from '../../syntax/json.js';
import type { Tools } from '../tools.js';
import { type Content, packContent, unpackContent } from './content.js';
import type { DownloadCache } from './download-cache.js';
import { FetchFailed, Offline } from './failure.js';
import { GitRemote } from './git-remote.js';
import { highestTags } from './versions.js';

const DEFAULT_BRANCH = 'master';
const TAGS = 'refs/tags/';

const gitSpec = shape({
  url: text,
  ref: shape({ commit: text, name: text, tag: text, semver: text, branch: text }),
});
type Spec = ViewOf<typeof gitSpec>;

interface Options {
  readonly tools: Tools;
  readonly cache: DownloadCache;
  readonly offline: boolean;
}

/** The commit that a GitRepository names, without its submodules. */
export async function fetchGitSource(source: JsonObject, { tools, cache, offline }: Options): Promise<Content> {
  const { url = '', ref } = gitSpec.view(source.spec);
  if (!/^(?:https?|ssh):\/\/[^\s\0]+$/.test(url)) throw new FetchFailed('spec.url is no https, http or ssh URL');
  if (ref.commit && !/^[\da-f]{40}$/i.test(ref.commit)) throw new FetchFailed('spec.ref.commit is no full commit hash');

  const addressOf = (commit: string): string => `${url} tree ${commit}`;
  const cached = (commit: string): Content | undefined => {
    const packed = cache.get(addressOf(commit));
    return packed && { ...unpackContent(packed), commit };
  };
  const pinned = ref.commit ? cached(ref.commit) : undefined;
  if (pinned) return pinned;
  if (offline) {
    throw new Offline(ref.commit ? 'the cache lacks it' : 'spec.ref names no commit');
  }

  const folder = tools.newFolder();
  try {
    const remote = GitRemote.open(url, folder, tools);
    let { commit } = ref;
    if (commit) {
      await remote.fetchCommit(commit, ref.branch);
    } else {
      const found = await resolve(remote, ref);
      const unmoved = cached(found.commit);
      if (unmoved) return unmoved;
      commit = await remote.fetchRef(found.name);
    }
    const content = await remote.contentAt(commit);
    cache.set(addressOf(commit), packContent(content));
    return { ...content, commit };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

interface Found {
  readonly name: string;
  readonly commit: string;
}

// In the order of Flux's Git client, where a tag wins over a range.
function resolve(remote: GitRemote, ref: Spec['ref']): Promise<Found> {
  if (ref.name) return findRef(remote, ref.name.replace(/\^\{\}$/, ''));
  if (ref.tag) return findRef(remote, TAGS + ref.tag);
  if (ref.semver) return findVersion(remote, ref.semver);
  return findRef(remote, `refs/heads/${ref.branch || DEFAULT_BRANCH}`);
}

async function findRef(remote: GitRemote, name: string): Promise<Found> {
  if (/[\s\0]/.test(name)) throw new FetchFailed(`${JSON.stringify(name)} is no name of a ref`);
  const commit = (await remote.refs(name)).get(name);
  if (!commit) throw new FetchFailed(`it has no ${name}`);
  return { name, commit };
}

async function findVersion(remote: GitRemote, range: string): Promise<Found> {
  const refs = await remote.refs(`${TAGS}*`);
  const tags = [...refs.keys()].map((name) => name.slice(TAGS.length));
  const names = highestTags(tags, range).map((tag) => TAGS + tag);
  let latest = { name: names[0] ?? '', time: -Infinity };
  // Among tags of one version, the latest commit wins.
  for (const name of names.length > 1 ? names : []) {
    const time = await remote.timeOf(await remote.fetchRef(name));
    if (time > latest.time) latest = { name, time };
  }
  return { name: latest.name, commit: refs.get(latest.name) ?? '' };
}
