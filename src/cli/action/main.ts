import { appendFileSync } from 'node:fs';
import { annotation } from '../../check/output/github.js';
import { fenced } from '../../diff/output/markdown-text.js';
import { printable } from '../../syntax/text.js';
import { Comment } from './comment.js';
import { readEvent } from './event.js';
import { readInputs } from './inputs.js';
import { type Review, review } from './review.js';

// What action.yml runs.

const MAX_COMPLAINT_LENGTH = 2000;

try {
  process.exitCode = await act();
} catch (error) {
  say('error', messageOf(error));
  process.exitCode = 2;
}

async function act(): Promise<number> {
  const inputs = readInputs(process.env);
  const event = readEvent(process.env);
  const comment = inputs.comment && event.pullRequest ? new Comment(event.pullRequest, inputs) : undefined;
  if (comment && !inputs.base) throw new Error('"comment" needs "base", since it says what the change will do');
  if (event.mayBeFork && !inputs.offline)
    say('notice', "the change may come from a fork, so sources are fetched without the runner's logins");

  // A run that fails must replace the last one's comment too.
  const result = await review(inputs, event).catch((error: unknown): Review => ({
    status: 2,
    summary: '',
    complaints: messageOf(error),
  }));
  // Node ends a crash with status 1 too.
  const isFinished = result.status === 0 || (result.status === 1 && (result.summary !== '' || !inputs.base));
  if (result.complaints) say(result.status === 0 ? 'warning' : 'error', result.complaints.trim());
  const summary = isFinished ? result.summary : unfinished(result);
  if (process.env.GITHUB_STEP_SUMMARY) appendFileSync(process.env.GITHUB_STEP_SUMMARY, summary);
  if (comment) post(comment, summary);
  return isFinished ? result.status : 2;
}

function unfinished({ summary, complaints }: Review): string {
  const lines = complaints.trim().split('\n').map(printable).join('\n').slice(0, MAX_COMPLAINT_LENGTH).split('\n');
  return `## fluxgate could not finish\n\n${fenced('text', lines)}\n\n${summary}`;
}

/** The verdict stands without it: a fork's pull request never has a token that may write. */
function post(comment: Comment, summary: string): void {
  try {
    if (!comment.keep(summary)) say('notice', 'the pull request has a later commit, so the comment is left to its run');
  } catch (error) {
    const remedy = 'it needs a token with "pull-requests: write", which a fork gets only under pull_request_target';
    say('warning', `cannot write the comment: ${messageOf(error)}; ${remedy}`);
  }
}

function say(level: 'error' | 'warning' | 'notice', text: string): void {
  process.stdout.write(`${annotation(level, 'fluxgate', text)}\n`);
}

function messageOf(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return error.errors.map(messageOf).join('\n');
  return error instanceof Error ? error.message : String(error);
}
