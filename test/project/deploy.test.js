// The real wrangler, against a mock of Cloudflare's API.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, rmSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { readFolder } from '../../src/library/folder.ts';
import { readBindings } from '../../src/local/bindings.ts';
import { startRehearsal } from '../../src/rehearsal/index.ts';
import { readUpload, startCloudflare } from './cloudflare.js';
import { userFolder } from './folder.js';
import { startUploaded } from './uploaded.js';

const KEY = 'sk-ant-made-up-key';
const SMALL = {
  'wrangler.toml': 'name = "shop"',
  'agents/clerk.md': '---\nname: clerk\ndescription: Helps.\n---\nHelp.',
};

async function withAccount(files) {
  const { account, env, close } = await startCloudflare();
  const user = userFolder({ ...SMALL, '.dev.vars': `ANTHROPIC_API_KEY=${KEY}`, ...files });
  Object.assign(user.env, env);
  onTestFinished(() => {
    close();
    expect(account.surprises).toEqual([]);
  });
  return { ...user, account, token: () => parseEnv(user.read('.dev.vars')).EDAHA_TOKEN };
}

async function dryRun(user) {
  const { code, stderr } = await user.edaha('deploy', '--dry-run');
  expect(code, stderr).toBe(0);
  return readUpload(readFileSync(user.path('.edaha/deploy/upload.multipart')));
}

test('a first deploy makes the bucket, the queue and a token, and a second keeps them', async () => {
  const secret = 'a $HOME "quoted" #秘密';
  const user = await withAccount({ '.dev.vars': `SHOP_TOKEN='${secret}'` });
  const { account } = user;
  user.env.ANTHROPIC_API_KEY = KEY;
  let commandLines;
  account.onRequest = (route) => {
    if (route === 'PUT /workers/scripts/:name')
      commandLines = execFileSync('ps', ['-ww', '-eo', 'args'], { encoding: 'utf8' });
  };

  const first = await user.edaha('deploy');
  expect(first, first.stderr).toMatchObject({ code: 0, stdout: 'https://shop.example.workers.dev\n' });
  const token = user.token();
  expect(token).toMatch(/^[\w-]{43}$/);
  expect(account.worker.secrets).toEqual({ ANTHROPIC_API_KEY: KEY, SHOP_TOKEN: secret, EDAHA_TOKEN: token });
  expect(account.buckets).toEqual(['shop']);
  expect(account.queues).toMatchObject([{ queue_name: 'shop-steps', consumers: [{ script_name: 'shop' }] }]);
  expect(account.schedules).toEqual([{ cron: '* * * * *' }]);
  expect(commandLines).toContain('--secrets-file');
  for (const value of [KEY, secret, token]) expect(commandLines + first.stderr).not.toContain(value);
  expect(readdirSync(user.tmp).filter((name) => name.startsWith('edaha-'))).toEqual([]);
  expect(user.read('.gitignore')).toBe('.dev.vars\n');

  delete user.env.ANTHROPIC_API_KEY;
  user.write({ '.dev.vars': 'EDAHA_TOKEN=local\nSHOP_TOKEN=changed' });
  const second = await user.edaha('deploy');
  expect(second.code, second.stderr).toBe(0);
  expect(account.worker.secrets).toEqual({ ANTHROPIC_API_KEY: KEY, SHOP_TOKEN: 'changed', EDAHA_TOKEN: token });
  expect([account.buckets.length, account.queues.length, account.queues[0].consumers.length]).toEqual([1, 1, 1]);
});

test('a list of admitted people that is emptied or taken out is emptied in the deployment, and a key is not', async () => {
  const user = await withAccount({ '.dev.vars': `ANTHROPIC_API_KEY=${KEY}\nSLACK_ALLOW=U1\nLINE_ALLOW=U2` });
  await user.edaha('deploy');
  user.write({ '.dev.vars': 'ANTHROPIC_API_KEY=\nSLACK_ALLOW=' });
  await user.edaha('deploy');
  expect(user.account.worker.secrets).toMatchObject({ ANTHROPIC_API_KEY: KEY, SLACK_ALLOW: ',', LINE_ALLOW: ',' });
});

test('a .dev.vars whose lines end in CR is read line by line, and a deploy without one closes no list', async () => {
  const user = await withAccount({ '.dev.vars': `ANTHROPIC_API_KEY=${KEY}\r# Who may\rSLACK_ALLOW=U1\r` });
  await user.edaha('deploy');
  rmSync(user.path('.dev.vars'));
  expect((await user.edaha('deploy')).code).toBe(0);
  expect(user.account.worker.secrets).toMatchObject({ ANTHROPIC_API_KEY: KEY, SLACK_ALLOW: 'U1' });
});

test('a deploy that is interrupted leaves no secret behind, and keeps its token for the next', async () => {
  const user = await withAccount({ '.dev.vars': '' });
  user.env.ANTHROPIC_API_KEY = KEY;
  const { child, ended } = user.start('deploy');
  user.account.onRequest = (route) => route === 'POST /r2/buckets' && child.kill('SIGINT') && ended;
  expect(await ended).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('did not finish') });
  expect(readdirSync(user.tmp).filter((name) => name.startsWith('edaha-'))).toEqual([]);
  const token = user.token();

  user.account.onRequest = undefined;
  expect((await user.edaha('deploy')).code).toBe(0);
  expect(user.account.worker.secrets.EDAHA_TOKEN).toBe(token);
});

test.each([
  [
    'an account that cannot be read',
    { broken: 'GET /workers/scripts/:name/secrets' },
    {},
    'could not read the account',
  ],
  ['a Worker of the same name', { worker: { secrets: {} } }, {}, 'that edaha did not deploy'],
  ['no key', {}, { '.dev.vars': '' }, 'ANTHROPIC_API_KEY is not set'],
  ['a short token', {}, { '.dev.vars': `ANTHROPIC_API_KEY=${KEY}\nEDAHA_TOKEN=dev` }, 'too short'],
  [
    'an error in an agent',
    {},
    { 'agents/bad.md': '---\nname: bad\ndescription: Bad.\nmaxTurns: many\n---\nX' },
    'agents/bad.md:4',
  ],
  ["another Worker's file", {}, { 'wrangler.toml': 'name = "site"\nmain = "index.js"' }, 'sets "main"'],
  ['a broken file', {}, { 'wrangler.toml': 'name = ' }, 'wrangler.toml: '],
  ["a binding with the engine's name", {}, { 'wrangler.toml': 'name = "shop"\n[vars]\nRUN = "x"' }, 'RUN assigned to'],
])('nothing is changed given %s', async (_case, state, files, message) => {
  const user = await withAccount(files);
  Object.assign(user.account, state);
  const { code, stderr } = await user.edaha('deploy');
  expect(stderr).toContain(message);
  expect(code).not.toBe(0);
  expect(user.account.requests.filter((request) => !request.startsWith('GET'))).toEqual([]);
  expect(existsSync(user.path('.gitignore'))).toBe(false);
});

test("a dry run holds the files that check read, and the project's bindings beside the engine's", async () => {
  const user = userFolder({
    'wrangler.toml':
      '\uFEFFname = "shop"\r\n[limits]\r\ncpu_ms = 1000\r\n[[r2_buckets]]\r\nbinding = "OWN"\r\nbucket_name = "own"',
    '.dev.vars': `ANTHROPIC_API_KEY=${KEY}`,
    'CLAUDE.md': 'Be brief. @docs/tone.md',
    'docs/tone.md': 'Be kind.',
    '.claude/agents/店員 1.md': SMALL['agents/clerk.md'],
    '.claude/skills/sum/SKILL.md': '---\nname: sum\ndescription: Adds.\n---\nAdd.',
    '.claude/skills/sum/scripts/sum.js': 'not a module (',
    '.claude/settings.local.json': '{"env": {"SECRET": "private"}, "permissions": {"deny": ["Read(.env)"]}}',
  });
  const { metadata, modules } = await dryRun(user);

  const texts = modules.filter(({ type }) => type === 'text/plain');
  const files = new Map(texts.map(({ path, bytes }) => [path, new TextDecoder().decode(bytes)]));
  expect(files).toEqual(readFolder(user.path('.claude')));
  expect(files.size).toBe(5);
  expect(JSON.parse(files.get('settings.local.json'))).toEqual({ permissions: { deny: ['Read(.env)'] } });
  expect([...files.values()].join()).toMatch(/Be brief[^]*Be kind/);
  const { durableObjects, queueProducers } = readBindings();
  const names = [...Object.keys({ ...durableObjects, ...queueProducers }), 'BUCKET', 'OWN'];
  expect(new Set(metadata.bindings.map(({ name }) => name))).toEqual(new Set(names));
  expect(metadata.limits).toEqual({ cpu_ms: 1000, subrequests: 1_000_000 });
  expect(readFileSync(user.path('.edaha/deploy/upload.multipart')).includes(KEY)).toBe(false);
});

test("a new project's dry run keeps its chunks apart, and writes the news on workerd", async () => {
  const user = userFolder();
  await user.edaha('init');
  const upload = await dryRun(user);
  for (const file of readdirSync('dist/worker'))
    expect(upload.modules.find(({ path }) => path === file).bytes.length).toBe(statSync(`dist/worker/${file}`).size);

  const { vars, web, close } = await startRehearsal(user.path('agents'));
  const worker = startUploaded(upload, { vars: { ...vars, EDAHA_TOKEN: 'token' }, web });
  onTestFinished(() => Promise.all([worker.dispose(), close()]));
  const url = (await worker.ready).origin;
  const client = createClient({ url, token: 'token', patience: 5000 });
  const id = await client.start({ agent: 'japan-news' });
  await expect.poll(async () => (await client.run(id)).status, { timeout: 30_000 }).toBe('done');
  expect(await client.report(id)).toMatch(/## アフリカ\n\n\| 日本語タイトル/);
  expect(await (await fetch(url)).text()).toContain('/assets/main-');
});
