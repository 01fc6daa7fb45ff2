// Usage: npm run bench [-- PART...]
import { availableParallelism, cpus } from 'node:os';
import build from '../test/support/build.js';

const PARTS = ['reviews', 'writes', 'includes', 'check', 'build', 'render', 'change', 'proxy', 'scale', 'soak'];

const asked = process.argv.slice(2);
const unknown = asked.find((part) => !PARTS.includes(part));
if (unknown) {
  console.error(`there is no part "${unknown}"; the parts are ${PARTS.join(', ')}`);
  process.exit(2);
}

build();
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
console.log('| Measure | Figure | Target | |\n|---|---|---|---|');
for (const part of asked.length > 0 ? asked : PARTS) {
  for (const { name, figure, target, met } of await (await import(`./${part}.js`)).default()) {
    const verdict = met === undefined ? '**not measured**' : met ? 'met' : '**missed**';
    console.log(`| ${name} | ${figure} | ${target} | ${verdict} |`);
    if (met === false) process.exitCode = 1;
  }
}
