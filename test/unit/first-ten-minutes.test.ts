import { test } from 'vitest';
import { startReader } from '../support/walk-through.js';

// test/cluster/first-ten-minutes.test.ts follows the rest of the page.
test('the part that needs no cluster prints what the page shows', async () => {
  await startReader().follow('Check a file');
});
