export default {
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['test/bench/peers/**'],
    exclude: ['**/*.browser.test.js'],
    globalSetup: 'test/build.js',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
};
