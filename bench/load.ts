import { connect } from 'node:tls';
import { percentile } from './statistics.js';
import { SERIAL } from './workload.js';

const CONNECTIONS = 16;
let serial = 0;

/** Raw requests on kept-alive connections, so that the generator leaves the processor to the server. */
export async function load({ port, path, ca }, body, seconds) {
  const head = `POST ${path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n`;
  const template = head + body;
  const places = [...template.matchAll(new RegExp(SERIAL, 'g'))].map(({ index }) => index);
  const latencies = [];
  const end = performance.now() + seconds * 1000;

  const connection = () =>
    new Promise((resolve, reject) => {
      const request = Buffer.from(template);
      let [sent, answer] = [0, ''];
      const send = () => {
        const number = String((serial += 1)).padStart(SERIAL.length, '0');
        for (const place of places) request.write(number, place);
        sent = performance.now();
        socket.write(request);
      };
      const socket = connect({ host: '127.0.0.1', port, ca }, send)
        .setNoDelay()
        .on('error', reject)
        .on('close', resolve);
      socket.setEncoding('latin1').on('data', (chunk) => {
        answer += chunk;
        const bodyStart = answer.indexOf('\r\n\r\n') + 4;
        if (bodyStart < 4 || answer.length - bodyStart < Number(/content-length: (\d+)/i.exec(answer)?.[1])) return;
        if (!answer.includes('"allowed":true')) return socket.destroy(new Error(`not admitted: ${answer}`));
        latencies.push(performance.now() - sent);
        answer = '';
        if (performance.now() < end) send();
        else socket.end();
      });
    });
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return { count: latencies.length, rate: latencies.length / seconds, p99: percentile(latencies, 0.99) };
}
