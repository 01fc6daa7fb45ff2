import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint({ overrideConfig: tseslint.configs.disableTypeChecked });

async function isRefused(filePath, text) {
  const [{ messages }] = await eslint.lintText(text, { filePath });
  expect(messages.filter(({ fatal }) => fatal)).toEqual([]);
  return messages.some(({ message }) => message.includes('layers below'));
}

test.each([
  ['down', 'src/engine/a.ts', "import '../rules/b.js';", false],
  ['within a folder', 'src/stamps/pins/a.ts', "import '../images/b.js';", false],
  ['up', 'src/flux/a.ts', "import '../model/b.js';", true],
  ['up from a subfolder', 'src/rules/patches/a.ts', "import '../../engine/b.js';", true],
  ['sideways', 'src/proxy/a.ts', "import '../check/b.js';", true],
  ['up for a type', 'src/flux/a.ts', "export type { B } from '../model/b.js';", true],
  ['up at run time', 'src/kube/a.ts', "await import('../cli/b.js');", true],
])('an import that goes %s', async (_, file, text, refused) => {
  expect(await isRefused(file, text)).toBe(refused);
});
