import { availableParallelism } from 'node:os';

export default {
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['**/*.browser.test.js', 'test/bench/peers/**'],
    // Most tests wait on a server more than they compute.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    globalSetup: 'test/build.js',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
};
