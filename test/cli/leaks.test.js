import { existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from './project.js';

const writer = { tools: [] };

async function expectRefusal({ edaha, path }, args, ...named) {
  const { code, stderr } = await edaha(...args);
  for (const name of named) expect(stderr).toContain(name);
  expect(stderr).not.toContain('my-own-secret');
  expect({ code, started: existsSync(path('.edaha/host.log')) }).toEqual({ code: 2, started: false });
}

test("the environment's key goes to the address in .dev.vars only once the environment has that too", async () => {
  const here = await project({ writer }, { writer: 'Live.' });
  const { edaha, env, write, model } = here;
  write({ '.dev.vars': `ANTHROPIC_BASE_URL=${model.url}\nANTHROPIC_API_KEY=from-file\n` });
  delete env.ANTHROPIC_BASE_URL;
  for (const args of [['run', 'writer', 'Go'], ['runs'], ['dev', '--port', '0']])
    await expectRefusal(here, args, 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', '.dev.vars');
  expect(model.requests).toEqual([]);

  env.ANTHROPIC_BASE_URL = model.url;
  expect((await edaha('run', 'writer', 'Go')).code).toBe(0);
  delete env.ANTHROPIC_BASE_URL;
  delete env.ANTHROPIC_API_KEY;
  expect((await edaha('run', 'writer', 'Go')).code).toBe(0);
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer test-key', 'Bearer from-file']);
});

test.each([
  ['SLACK_API_URL', 'SLACK_BOT_TOKEN', 'runs'],
  ['LINE_API_URL', 'LINE_CHANNEL_ACCESS_TOKEN', 'runs'],
  ['TELEGRAM_API_URL', 'TELEGRAM_BOT_TOKEN', 'runs'],
  ['DISCORD_API_URL', 'DISCORD_BOT_TOKEN', 'discord'],
  ['EDAHA_URL', 'EDAHA_TOKEN', 'runs'],
  ['WEBHOOK_REPLY', 'WEBHOOK_REPLY_SECRET', 'runs'],
])('%s in .dev.vars is refused beside %s in the environment', async (address, secret, command) => {
  const here = await project({});
  here.write({ '.dev.vars': `${address}=${here.model.url}\n` });
  here.env[secret] = 'my-own-secret';
  await expectRefusal(here, [command], address, secret);
});

test("an MCP server's host from .dev.vars gets no secret from the environment, though its path may be from there", async () => {
  const using = (url) => ({
    'agents/writer': { tools: [], mcpServers: { shop: { url, headers: { Authorization: 'Bearer ${SHOP_TOKEN}' } } } },
  });
  const here = await project({});
  here.env.SHOP_TOKEN = 'my-own-secret';
  here.write({ '.dev.vars': `SHOP_TOKEN=\nSHOP=${new URL(here.model.url).host}\n`, ...using('http://${SHOP}/mcp') });
  await expectRefusal(here, ['runs'], 'SHOP_TOKEN', 'that SHOP has');
  here.write(using(`${here.model.url}/\${SHOP}`));
  expect((await here.edaha('runs')).code).toBe(0);
});

test("a deploy sends the environment's secrets to no address from the folder's files", async () => {
  const here = await project({ writer });
  const { write, env } = here;
  const gateway = 'https://gateway.example.com';
  delete env.ANTHROPIC_BASE_URL;
  write({ 'wrangler.toml': 'name = "shop"\n', '.dev.vars': `ANTHROPIC_BASE_URL=${gateway}\n` });
  await expectRefusal(here, ['deploy', '--dry-run'], 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', '.dev.vars');
  write({ 'wrangler.toml': `name = "shop"\n[vars]\nANTHROPIC_BASE_URL = "${gateway}"\n`, '.dev.vars': '' });
  await expectRefusal(here, ['deploy', '--dry-run'], 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', '[vars]');

  Object.assign(env, { CLOUDFLARE_API_TOKEN: 'my-own-secret', CLOUDFLARE_API_BASE_URL: here.model.url });
  write({ 'wrangler.toml': 'name = "shop"\n' });
  writeFileSync(here.path('.env'), `export https_proxy=${here.model.url}\n`);
  await expectRefusal(here, ['deploy'], 'CLOUDFLARE_API_TOKEN', 'https_proxy has in .env');
});
