import type { IncomingMessage } from 'node:http';
import { Refusal } from './reply.js';

// The API server's own limit.
const MAX_BODY_MIB = 3;

export function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // The rest is read and dropped: a client that is cut off while it sends never sees the answer.
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_MIB * 2 ** 20) chunks.push(chunk);
      else reject(new Refusal(413, `the request is larger than the ${MAX_BODY_MIB} MiB that the API server takes`));
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new Refusal(400, 'the request ended early')));
  });
}
