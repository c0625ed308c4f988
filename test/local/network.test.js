import { expect, test } from 'vitest';
import { networkPolicy } from '../../src/local/network.ts';

test('the policy reads EDAHA_ALLOW_HOSTS as the address check does', async () => {
  const { allow } = await networkPolicy('http://127.0.0.2:81/feed.xml, [::1]:81 127.0.0.3,');
  expect(allow).toEqual(['public', '127.0.0.2/32', '::1/128', '127.0.0.3/32']);
});
