import { expect, test } from 'vitest';
import { eventually, project } from '../cli/project.js';
import { call, turns, useEdaha } from '../support/index.js';
import { button, link, stateOf, textOf, useBrowser } from './browser.js';

const edaha = useEdaha({
  agents: {
    writer: { tools: 'Read', input: { count: { type: 'integer', minimum: 1, default: 2 } } },
    asker: { tools: 'AskUserQuestion' },
  },
  script: {
    writer: 'Written.',
    asker: turns(call('AskUserQuestion', { questions: [{ question: 'Which?', options: [{ label: 'red' }] }] }), 'Ok.'),
  },
});
const { newPage, open } = useBrowser(edaha);

const fileOf = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
const chosenFiles = (page) => expect.poll(() => page.getByLabel('Chosen files').locator('bdi').allInnerTexts());
const valueOf = (field) => expect.poll(() => field.inputValue());

async function openForm(options) {
  const page = await open('/library?agent=writer', { page: await newPage(options) });
  await page.getByText('Files and limits').click();
  return page;
}

async function start(page) {
  await button(page, 'Start run').click();
  await stateOf(page).toBe('Done');
  return edaha.get(`/runs/${/runs\/(\w+)/.exec(page.url())[1]}`);
}

/** The field has the focus, and is described by this sentence. */
async function isRefused(field, sentence) {
  const description = (one) => document.getElementById(one.getAttribute('aria-describedby'))?.textContent;
  await expect.poll(() => field.evaluate(description)).toBe(sentence);
  expect(await field.evaluate((one) => one === document.activeElement)).toBe(true);
}

async function signIn(page) {
  await page.getByLabel('Token').fill(edaha.local().token);
  await button(page, 'Sign in').click();
}

test('a budget of 0,50 is fifty cents, the form says that it is paid, and the run has the zone of the browser', async () => {
  const page = await openForm({ timezoneId: 'Asia/Tokyo' });
  await textOf(page.locator('.go')).toContain('Paid: its budget is $5.');
  await page.getByLabel('Budget').pressSequentially('0,50');
  await page.getByLabel('Nodes').fill('１２');
  await textOf(page.locator('.go')).toContain('Paid: its budget is $0.50.');
  expect((await start(page)).limits).toMatchObject({ budget: 0.5, nodes: 12 });
  expect(JSON.stringify(edaha.model.requests[0].body)).toContain('Asia/Tokyo');
});

test('a run gets the default that the form shows, though the file has since been given another', async () => {
  const page = await newPage();
  const listing = await edaha.get('/agents');
  listing.agents.find(({ name }) => name === 'writer').input.count.default = 5;
  await page.route('**/agents', (route) => route.fulfill({ json: listing }));
  await open('/library?agent=writer', { page });
  await valueOf(page.getByLabel('count')).toBe('5');
  // The page's next look at the files is never answered.
  await new Promise((held) => void page.route('**/agents', held, { times: 1 }));
  listing.agents.find(({ name }) => name === 'writer').input.count.default = 2;
  const { id } = await start(page);
  expect((await edaha.get(`/runs/${id}/nodes/root`)).task.input.count).toBe(5);
});

test('a browser whose zone is no place still starts a run', async () => {
  const page = await openForm({ timezoneId: 'Etc/GMT+9' });
  const [request] = await Promise.all([page.waitForRequest('**/runs'), start(page)]);
  expect(request.postDataJSON()).not.toHaveProperty('timezone');
});

test('what is refused gets a plain sentence at its field, which goes when the field is changed', async () => {
  const page = await openForm();
  for (const [label, text, sentence] of [
    ['Budget', '-1', 'Write a number above 0, such as 0.50.'],
    ['Budget', '1,000', 'Write 1000 or 1, whichever you mean.'],
    ['Budget', '1.2.3', 'Write a number above 0, such as 0.50.'],
    ['Minutes', '0', 'Write a number above 0, such as 30.'],
    ['Depth', '1.5', 'Write a whole number, 1 or more, in digits alone.'],
    ['Fetches', '-1', 'Write a whole number, 0 or more, in digits alone.'],
    ['count', '0', '0 is less than 1.'],
  ]) {
    await page.getByLabel(label).fill(text);
    // A field that is folded away is brought back into sight.
    await page.locator('form details').evaluate((details) => (details.open = false));
    await button(page, 'Start run').click();
    await isRefused(page.getByLabel(label), sentence);
    await page.locator('form details').evaluate((details) => (details.open = true));
    await page.getByLabel(label).fill('1');
    await expect.poll(() => page.getByRole('alert').count()).toBe(0);
  }
  expect(edaha.model.requests).toEqual([]);

  await start(page);
  await link(page, 'Report').click();
  await page.getByLabel('Continue the conversation').fill(' \n　');
  await button(page, 'Send').click();
  await isRefused(page.getByLabel('Continue the conversation'), 'Write a message first.');

  await link(page, 'Library').click();
  await page.getByLabel('Prompt').fill('  ');
  await button(page, 'Start run').click();
  await isRefused(page.getByLabel('Prompt'), 'Say what it should do.');
});

test('files add up in a list, and the limit that the form states is one that the server takes', async () => {
  const page = await openForm();
  const add = (...files) => page.getByLabel('Add files').setInputFiles(files);
  await add(fileOf('a.txt', 'old'));
  await add(fileOf('big.bin', Buffer.alloc(17e6, 255)), fileOf('a.txt', 'newer'));
  await chosenFiles(page).toEqual(['a.txt', 'big.bin']);
  await textOf(page.getByRole('alert')).toBe('These come to 17.0 MB, and a run starts with at most 15 MB.');
  await button(page, 'Start run').click();
  await button(page, 'Remove big.bin').click();
  await add(fileOf('most.bin', Buffer.alloc(15e6 - 5, 255)));
  const { id } = await start(page);
  expect((await edaha.get(`/runs/${id}/files`)).files).toEqual([
    { path: 'a.txt', size: 5 },
    { path: 'most.bin', size: 15e6 - 5 },
  ]);
});

test('drafts outlast leaving, reloading and signing in again, and go once they are sent', async () => {
  const [ended, asking] = [await edaha.run('writer'), await edaha.run('asker', { prompt: 'Go' })];
  const page = await openForm();
  const visit = (path) => page.goto(`${edaha.local().url}/#${path}`);
  await page.getByLabel('Prompt').fill('下書き');
  await page.getByLabel('count').fill('9');
  await page.getByLabel('Budget').fill('2');
  await page.getByLabel('Add files').setInputFiles(fileOf('"海".txt', 'sea'));
  await visit(`/runs/${ended.id}/report`);
  await page.getByLabel('Continue the conversation').fill('And then?');
  await visit(`/runs/${asking.id}`);
  await page.getByLabel('red').check();
  await page.getByLabel('Your answer').fill('but dark');

  await page.context().clearCookies();
  await page.reload();
  await signIn(page);
  await valueOf(page.getByLabel('Your answer')).toBe('but dark');
  expect(await page.getByLabel('red').isChecked()).toBe(true);
  await visit(`/runs/${ended.id}/report`);
  await valueOf(page.getByLabel('Continue the conversation')).toBe('And then?');
  await visit('/library?agent=writer');
  await chosenFiles(page).toEqual(['"海".txt']);
  const run = await start(page);
  expect(run).toMatchObject({ prompt: '下書き', limits: { budget: 2 } });
  expect((await edaha.get(`/runs/${run.id}/nodes/root`)).task.input.count).toBe(9);
  expect(await edaha.get(`/runs/${run.id}/files/${encodeURIComponent('"海".txt')}`)).toBe('sea');

  await page.goBack();
  await valueOf(page.getByLabel('Prompt')).toBe('');
  expect((await edaha.get(`/runs/${(await start(page)).id}/files`)).files).toEqual([]);
});

test('signing out while offline holds, and leaves no draft', async () => {
  const page = await openForm();
  await page.getByLabel('Prompt').fill('Private');
  await page.getByLabel('Add files').setInputFiles(fileOf('private.txt', 'x'));
  await expect.poll(() => page.evaluate(() => caches.keys())).toHaveLength(1);
  await page.context().setOffline(true);
  await button(page, 'Sign out').click();
  await page.getByLabel('Token').waitFor();
  await expect.poll(() => page.evaluate(() => caches.keys())).toEqual([]);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);

  await page.context().setOffline(false);
  expect(await page.evaluate(async () => (await fetch('/runs')).status)).toBe(401);
  await page.reload();
  await signIn(page);
  await valueOf(page.getByLabel('Prompt')).toBe('');
});

test('an error goes when its cause has gone', async () => {
  const { id } = await edaha.run('writer');
  const page = await open(`/runs/${id}/report`);
  await page.getByLabel('Continue the conversation').fill('More');
  await page.context().setOffline(true);
  await button(page, 'Delete').click();
  await button(page, 'Delete run').click();
  await textOf(page.getByRole('dialog').getByRole('alert')).toContain('Could not reach');
  await button(page, 'Not now').click();
  await button(page, 'Delete').click();
  expect(await page.getByRole('dialog').getByRole('alert').count()).toBe(0);
  await button(page, 'Not now').click();

  await button(page, 'Send').click();
  await textOf(page.getByRole('alert')).toContain('Could not reach');
  await page.context().setOffline(false);
  await expect.poll(() => page.getByRole('alert').count()).toBe(0);
  await valueOf(page.getByLabel('Continue the conversation')).toBe('More');

  await page.route('**/files', (route) => route.abort(), { times: 1 });
  await link(page, 'Files').click();
  await textOf(page.getByRole('alert')).toContain('Could not reach');
  await page.getByText('No files').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('the library follows the files, and shows each error by its agent', async () => {
  const solo = (count, more) => ({ 'agents/solo': { tools: [], input: { count: { default: count } }, ...more } });
  const folder = await project({});
  folder.write(solo(5));
  const dev = folder.start('dev', '--port', '0', '--rehearse');
  await eventually(() => expect(dev.stdout).toContain('#ticket='));
  const page = await newPage();
  await page.goto(/Open (\S+)/.exec(dev.stdout)[1]);
  await link(page, 'Library').click();
  await page.getByRole('link', { name: /^solo/ }).click();
  const errors = page.locator('.sheet .notice.bad');
  await textOf(page.locator('.go')).toContain('Free: a rehearsal');
  await valueOf(page.getByLabel('count')).toBe('5');
  await page.getByLabel('Prompt').fill('Half written');

  folder.write({ 'agents/solo.md': '---\nname: solo\ntools: [\n---\nBroken' });
  await textOf(errors.first()).toMatch(/^solo\.md:\d+/);
  await textOf(page.getByRole('link', { name: /^solo/ }).and(page.locator(':has(.flag.bad)'))).toContain('solo');

  folder.write(solo(50));
  await valueOf(page.getByLabel('count')).toBe('50');
  await valueOf(page.getByLabel('Prompt')).toBe('Half written');
  expect(await errors.count()).toBe(0);

  folder.write({ 'agents/tools.ts': 'export default [\n  oops(,\n];' });
  await textOf(errors).toMatch(/^tools\.ts:2/);
  await page.getByRole('link', { name: /^tools\.ts/ }).waitFor();
  folder.write({ 'agents/tools.ts': 'export default [];' });
  await expect.poll(() => errors.count()).toBe(0);
});
