import { once } from 'node:events';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createAuthority, DAY_MS, issueLeaf } from '../../src/tls/certificates.js';
import { folderWith } from './check.js';

const PAGE = 100;
const MAX_BODY = 65_536;

/** What GitHub's GraphQL API does with the comments of the pull request `PR_1`. The token `write` may change them. */
export async function startGithub(head) {
  const authority = await createAuthority(DAY_MS);
  const github = { head, comments: [] };
  const refusal = (type, message) => ({ data: null, errors: [{ type, message }] });

  function answer(token, { query, variables: { id, body, endCursor } }) {
    const { comments } = github;
    if (query.startsWith('query')) {
      const end = Number(endCursor ?? 0) + PAGE;
      const nodes = comments.map((comment, index) => ({ ...comment, id: `IC_${index}` })).slice(end - PAGE, end);
      const pageInfo = { hasNextPage: end < comments.length, endCursor: `${end}` };
      return { data: { node: id === 'PR_1' ? { headRefOid: github.head, comments: { nodes, pageInfo } } : null } };
    }
    if (token !== 'write') return refusal('FORBIDDEN', 'Resource not accessible by integration');
    if ([...body].length > MAX_BODY) return refusal('UNPROCESSABLE', 'Body is too long (maximum is 65536 characters)');
    if (query.includes('addComment') && id === 'PR_1') comments.push({ body, viewerDidAuthor: true });
    // A token that may write may edit anyone's.
    else if (query.includes('updateIssueComment') && id.startsWith('IC_')) comments[id.slice(3)].body = body;
    else return refusal('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'`);
    return { data: {} };
  }

  const server = createServer(await issueLeaf(authority, ['127.0.0.1'], DAY_MS), async (request, response) => {
    if (request.url !== '/api/graphql') return response.writeHead(404).end();
    const answered = answer(request.headers.authorization?.split(' ')[1], await json(request));
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answered));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const env = {
    GITHUB_SERVER_URL: `https://127.0.0.1:${server.address().port}`,
    SSL_CERT_FILE: join(folderWith({ 'ca.crt': authority.cert }), 'ca.crt'),
    // gh then speaks to no other host.
    GH_TELEMETRY: 'false',
    GH_NO_UPDATE_NOTIFIER: '1',
  };
  return Object.assign(github, { env });
}
