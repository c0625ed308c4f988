import { expect, test } from 'vitest';
import { chooseSecrets } from '../../src/project/secrets.ts';

const config = { name: 'shop', r2_buckets: [{ binding: 'BUCKET' }], vars: { EDAHA_URL: 'https://shop.example.com' } };

const sent = (file, environment = {}) => chooseSecrets({ ...file, ...environment }, Object.keys(file), config).secrets;

test.each([
  ['EDAHA_REHEARSAL', '1'],
  ['EDAHA_ALLOW_HOSTS', 'example.com'],
  ['EDAHA_TOKEN', 'local'],
  ['EDAHA_URL', 'https://tunnel.example.com'],
  ['CLOUDFLARE_API_TOKEN', 'token'],
  ['ANTHROPIC_BASE_URL', 'http://127.0.0.1:4000'],
  ['SLACK_API_URL', 'http://[::1]:4000/api'],
  ['SHOP_URL', 'https://shop.localhost'],
  ['SHOP_HOST', 'localhost:3000'],
  ['DATABASE_URL', 'postgres://me:word@192.168.0.2/shop'],
])('%s=%s stays on this machine', (name, value) => expect(sent({ [name]: value })).toEqual({}));

test('the rest of .dev.vars is sent, and from the environment only the key and the models', () => {
  const file = { SHOP_TOKEN: '123:abc', SHOP_URL: 'https://me:word@example.com', COUNT: '10' };
  const always = { ANTHROPIC_API_KEY: 'key', EDAHA_MODELS: '{}' };
  expect(sent(file, { ...always, SLACK_BOT_TOKEN: 'other' })).toEqual({ ...file, ...always });
});

test("a key for another address goes only with that address, unless it is Anthropic's own", () => {
  const gateway = { ANTHROPIC_BASE_URL: 'https://gateway.example.com', ANTHROPIC_API_KEY: 'theirs' };
  const local = { ANTHROPIC_BASE_URL: 'http://localhost:4000' };
  expect(sent(gateway)).toEqual(gateway);
  expect(sent({}, gateway)).toEqual({});
  expect(sent({ ...local, ANTHROPIC_API_KEY: 'dummy' })).toEqual({});
  expect(sent({ ...local, ANTHROPIC_API_KEY: 'sk-ant-1' })).toEqual({ ANTHROPIC_API_KEY: 'sk-ant-1' });
});

test.each(['BUCKET', 'WEB'])('a secret cannot take the place of %s', (name) =>
  expect(() => sent({ [name]: 'photos' })).toThrow(`${name} in .dev.vars is also the name of a binding`),
);
