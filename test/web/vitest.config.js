import shared from '../../vitest.config.js';

export default {
  test: { ...shared.test, include: ['test/web/*.browser.test.js'], exclude: [], expect: { poll: { timeout: 15_000 } } },
};
