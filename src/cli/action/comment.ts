import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { tmpdir } from 'node:os';
import { findProgram } from '../../builder/tools.js';
import { MAX_CHARACTERS } from '../../diff/output/markdown-text.js';
import type { PullRequest } from './event.js';
import type { Inputs } from './inputs.js';

const TIMEOUT_MS = 60_000;

// Only GraphQL says whose a comment is: a workflow's token may not ask REST for its own name.
const LIST = `query($id: ID!, $endCursor: String) {
  node(id: $id) { ... on PullRequest {
    headRefOid
    comments(first: 100, after: $endCursor) { nodes { id body viewerDidAuthor } pageInfo { hasNextPage endCursor } }
  } }
}`;
const ADD =
  'mutation($id: ID!, $body: String!) { addComment(input: {subjectId: $id, body: $body}) { clientMutationId } }';
const UPDATE =
  'mutation($id: ID!, $body: String!) { updateIssueComment(input: {id: $id, body: $body}) { clientMutationId } }';

/** The one comment that the action keeps on a pull request for its entries. */
export class Comment {
  private readonly gh: string;
  private readonly marker: string;

  /** Throws without `gh`, so that no build is waited for in vain. */
  constructor(
    private readonly pullRequest: PullRequest,
    private readonly inputs: Pick<Inputs, 'entries' | 'token'>,
  ) {
    const gh = findProgram('gh');
    if (!gh) throw new Error('"comment" needs gh on PATH; install it before this step');
    this.gh = gh;
    // The jobs of a matrix must not write over each other.
    const key = createHash('sha256').update(JSON.stringify(inputs.entries.toSorted())).digest('hex').slice(0, 12);
    this.marker = `<!-- fluxgate ${key} -->`;
  }

  /** False when a later commit has been pushed, whose own run has the say. Throws with gh's words. */
  keep(summary: string): boolean {
    const isOurs = `.viewerDidAuthor and (.body | startswith("${this.marker}"))`;
    const filter = `.data.node | [.headRefOid, (.comments.nodes[] | select(${isOurs}) | .id)] | join(" ")`;
    const listing = this.ask(LIST, this.pullRequest.id, ['--paginate', '--jq', filter]);
    const pages = listing
      .trim()
      .split('\n')
      .map((page) => page.split(' '));
    if (pages.some(([head]) => head !== this.pullRequest.head)) return false;

    const [own] = pages.flatMap(([, ...ids]) => ids);
    // An argument could not hold it.
    this.ask(
      own ? UPDATE : ADD,
      own ?? this.pullRequest.id,
      ['--field', 'body=@-'],
      bodyOf(this.marker, summary, this.footer()),
    );
    return true;
  }

  private footer(): string {
    const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID } = process.env;
    const run = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
    return `<sub>For ${this.pullRequest.head}, from [this run](${run}).</sub>`;
  }

  private ask(query: string, id: string, flags: readonly string[], input = ''): string {
    const { token } = this.inputs;
    const host = new URL(process.env.GITHUB_SERVER_URL ?? 'https://github.com').host;
    // gh reads the second for a server of one's own.
    const env = { ...process.env, GH_HOST: host, GH_TOKEN: token, GH_ENTERPRISE_TOKEN: token };
    const args = ['api', 'graphql', '--raw-field', `query=${query}`, '--raw-field', `id=${id}`, ...flags];
    // Outside the checkout, which may be a stranger's.
    const { status, stdout, stderr, error } = spawnSync(this.gh, args, {
      cwd: tmpdir(),
      env,
      input,
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
    });
    if (status !== 0) throw new Error(stderr?.trim() || error?.message);
    return stdout;
  }
}

/** A report leaves room for the rest, but not for a complaint as well. Cutting it could end a code block early. */
export function bodyOf(marker: string, summary: string, footer: string): string {
  const whole = `${marker}\n${summary}\n${footer}\n`;
  if (whole.length <= MAX_CHARACTERS) return whole;
  const [heading] = summary.split('\n', 1);
  return `${marker}\n${heading}\n\nThe rest is too long for a comment. The run's summary has it.\n\n${footer}\n`;
}
