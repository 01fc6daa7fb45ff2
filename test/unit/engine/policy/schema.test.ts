import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { toJSONSchema } from 'zod';
import { policySchema } from '../../../../src/engine/policy/schema.js';

// `npx vitest run --project unit policy/schema --update` writes the file again.
test('the published JSON Schema is current', async () => {
  const options = { ...(await resolveConfig(import.meta.url)), parser: 'json' };
  const schema = await format(JSON.stringify(toJSONSchema(policySchema, { target: 'draft-7' })), options);
  await expect(schema).toMatchFileSnapshot('../../../../docs/policy.schema.json');
});
