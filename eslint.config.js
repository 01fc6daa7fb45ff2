import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// The folders of `src`. Each imports only from the rows below its own, types included.
const LAYERS = [
  ['cli'],
  ['webhook', 'proxy', 'check', 'diff'],
  ['controller', 'explain'],
  ['builder', 'tls'],
  ['kube'],
  ['engine'],
  ['rules', 'stamps'],
  ['model'],
  ['flux'],
  ['syntax', 'observe'],
];

const layering = LAYERS.flatMap((row, depth) =>
  row.map((folder) => {
    const notBelow = LAYERS.slice(0, depth + 1).flat();
    const forbidden = notBelow.filter((other) => other !== folder);
    const path = `/^(\\.\\.\\u002F)+(${forbidden.join('|')})\\u002F/`;
    // Imports, re-exports and `import()` all have a `source`.
    const selector = `[source.value=${path}]`;
    const message = `src/${folder} may import only from the layers below it; see LAYERS in eslint.config.js`;
    return { files: [`src/${folder}/**/*.ts`], rules: { 'no-restricted-syntax': ['error', { selector, message }] } };
  }),
);

export default defineConfig(
  { ignores: ['dist', '.tools'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-eval': 'error', 'no-new-func': 'error' } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'no-console': 'error',
    },
  },
  layering,
);
