import { request } from 'node:https';
import { text } from 'node:stream/consumers';

/** One HTTPS call. A body that is no string or Buffer is sent as JSON. */
export function call(url, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const payload =
      body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const headers = { 'content-type': 'application/json', ...options.headers };
    if (payload !== undefined) headers['content-length'] = Buffer.byteLength(payload);
    request(url, { ...options, headers }, (response) => {
      text(response).then((answer) => {
        const json = response.headers['content-type']?.includes('json') ? JSON.parse(answer) : undefined;
        resolve({ status: response.statusCode, headers: response.headers, text: answer, json });
      }, reject);
    })
      .on('error', reject)
      .end(payload);
  });
}
