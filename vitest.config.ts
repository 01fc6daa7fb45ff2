import { defineConfig } from 'vitest/config';

const project = (name, options) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], globalSetup: ['test/support/build.ts'], ...options },
});
const realPrograms = {
  globalSetup: ['test/support/build.ts', 'test/support/programs.ts'],
  testTimeout: 240_000,
  hookTimeout: 900_000,
  expect: { poll: { timeout: 60_000, interval: 100 } },
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project('unit', { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 20_000 } } }),
      project('cluster', realPrograms),
      project('flux', realPrograms),
      project('image', { ...realPrograms, globalSetup: ['test/image/support/setup.ts'], fileParallelism: false }),
    ],
  },
});
