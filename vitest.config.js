export default {
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['**/*.browser.test.js', 'test/bench/peers/**'],
    globalSetup: 'test/build.js',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
};
