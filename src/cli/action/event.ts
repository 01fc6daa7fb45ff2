import { readFileSync } from 'node:fs';
import { shape, text } from '../../flux/view.js';
import type { Json } from '../../syntax/json.js';

const repository = shape({ full_name: text });
const asPayload = shape({
  repository,
  pull_request: shape({ node_id: text, head: shape({ sha: text, repo: repository }) }),
  workflow_run: shape({ head_repository: repository }),
}).view;

// What these check out is the workflow's choice, and may be a fork's.
const ABOUT_A_PULL_REQUEST = /^(?:pull_request|issue_comment$)/;

export interface PullRequest {
  /** As GraphQL knows it. */
  readonly id: string;
  readonly head: string;
}

/** What started the workflow. */
export interface Event {
  readonly name: string;
  readonly pullRequest: PullRequest | undefined;
  /** Also where the event does not tell, as for a fork that has been deleted. */
  readonly mayBeFork: boolean;
}

export function readEvent({ GITHUB_EVENT_NAME: name = '', GITHUB_EVENT_PATH: path }: NodeJS.ProcessEnv): Event {
  const payload = asPayload(path ? (JSON.parse(readFileSync(path, 'utf8')) as Json) : {});
  const { node_id: id, head } = payload.pull_request;
  const isOwn = ({ full_name: other }: { full_name?: string }): boolean =>
    other !== undefined && other === payload.repository.full_name;
  return {
    name,
    pullRequest: id && head.sha ? { id, head: head.sha } : undefined,
    mayBeFork:
      name === 'workflow_run'
        ? !isOwn(payload.workflow_run.head_repository)
        : ABOUT_A_PULL_REQUEST.test(name) && !isOwn(head.repo),
  };
}
