import { expect, test } from 'vitest';
import { pause } from '../../src/waiting.ts';
import { fan, numbers } from '../run/fan.js';
import { call, httpError, reply, turns, useEdaha } from '../support/index.js';
import { button, downloadBy, link, rowsIn, stateOf, textOf, useBrowser } from './browser.js';

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent(leaf)' },
    leaf: { tools: [] },
    terse: { tools: [], maxTokens: 200 },
    fan: fan('leaf'),
    asker: { tools: 'AskUserQuestion' },
    askers: fan('asker'),
    careful: { tools: 'Write', approve: ['Write'] },
    clerk: { tools: 'refund', permissionMode: 'bypassPermissions' },
    'tools.ts': `import { defineTool } from 'edaha';
      import * as z from 'zod';
      export default [defineTool({ name: 'refund', description: 'Refunds', input: z.object({ usd: z.number() }), run: () => 'Sent' })];`,
  },
});
const { open } = useBrowser(edaha);

const ask = (...questions) => call('AskUserQuestion', { questions });
const roundOf = (page, number) => page.getByRole('region', { name: `Round ${number}` });
const card = (page, text) => page.locator('form.question', { hasText: text });
const never = () => new Promise(() => {});

async function confirm(page, verb) {
  await button(page, verb).click();
  await button(page, `${verb} run`).click();
}

async function say(page, text) {
  await page.getByLabel('Continue the conversation').fill(text);
  await button(page, 'Send').click();
}

test('every round stays readable, and a partial run stays partial until it is resumed', async () => {
  let leaf = httpError(400);
  edaha.script({
    leaf: () => leaf,
    lead({ turn, latest, results }) {
      if (turn === 1) return call('Agent', { subagent_type: 'leaf', prompt: 'North' });
      if (latest.includes('Slowly')) return never();
      if (latest.includes('Why is it missing?')) return 'The leaf failed.';
      return results.some(({ isError }) => isError) ? 'First findings.' : 'Whole findings.';
    },
  });
  const { id } = await edaha.run('lead', { prompt: 'Survey the coast' });
  const page = await open(`/runs/${id}/report`);
  await say(page, 'Slowly, please');
  await textOf(roundOf(page, 2)).toMatch(/Running\s+Slowly, please/);
  await textOf(roundOf(page, 1)).toContain('First findings.');
  await confirm(page, 'Cancel');
  await textOf(roundOf(page, 2)).toMatch(/Cancelled\s+Slowly, please/);

  await say(page, 'Why is it missing?');
  await textOf(roundOf(page, 3)).toMatch(/Why is it missing\?.*The leaf failed\./s);
  expect(JSON.stringify(edaha.model.requestsOf('lead').at(-1).body)).not.toContain('Slowly');
  await stateOf(page).toBe('Partial');
  await textOf(roundOf(page, 1)).toMatch(/Survey the coast.*First findings\./s);
  expect(await downloadBy(page, button(roundOf(page, 1), 'Download Markdown'))).toContain('First findings.');
  expect(await edaha.get('/agents/lead/report')).toContain('First findings.');

  leaf = 'Found.';
  await confirm(page, 'Resume');
  await stateOf(page).toBe('Done');
  await textOf(roundOf(page, 4)).toContain('Whole findings.');
  await textOf(roundOf(page, 3)).toContain('The leaf failed.');
  await roundOf(page, 1).getByText('Its report').click();
  await textOf(roundOf(page, 1)).toContain('First findings.');
  expect(await edaha.get('/agents/lead/report')).toContain('Whole findings.');
  expect(await button(page, 'Resume').count()).toBe(0);
});

test('Resume comes with the limits that it needs', async () => {
  edaha.script({ leaf: 'Fine.' });
  const { id, run } = await edaha.run('fan', { input: numbers(4), limits: { nodes: 3 } });
  const page = await open(`/runs/${id}`);
  await button(page, 'Resume').click();
  expect(await page.getByRole('textbox', { name: 'Nodes' }).inputValue()).toBe(String(run.resume.limits.nodes));
  await button(page, 'Resume run').click();
  await stateOf(page).toBe('Done');
});

test('Resume is not offered for a run that would end the same way', async () => {
  edaha.script({ terse: reply('again and again', { stop: 'max_tokens' }) });
  const { id } = await edaha.run('terse');
  const page = await open(`/runs/${id}`);
  await stateOf(page).toBe('Failed');
  await button(page, 'Delete').waitFor();
  expect(await button(page, 'Resume').count()).toBe(0);
});

test('a cancelled call shows its cost, and the wait before a resume is not counted as work', async () => {
  edaha.script({ leaf: never });
  const id = await edaha.start('fan', { input: numbers(1) });
  const page = await open(`/runs/${id}`);
  await expect.poll(() => edaha.model.requests.length).toBe(1);
  await confirm(page, 'Cancel');
  await stateOf(page).toBe('Cancelled');
  const { usd } = (await edaha.get(`/runs/${id}`)).usage;
  await textOf(page.getByRole('treeitem').last().locator('.cost')).toBe(`$${usd.toFixed(4)}`);

  await pause(1500);
  edaha.script({ leaf: 'Fine.' });
  await confirm(page, 'Resume');
  await stateOf(page).toBe('Done');
  const run = await edaha.get(`/runs/${id}`);
  const leaf = run.nodes[1];
  const written = (ms) => (ms < 1000 ? `${ms}ms` : `${(ms / 1000).toFixed(1)}s`);
  const runTime = written(run.endedAt - run.createdAt - run.idleMs);
  const leafTime = written(leaf.endedAt - leaf.startedAt - leaf.idleMs);
  expect(run.idleMs).toBeGreaterThanOrEqual(1500);
  await textOf(page.locator('.figures dd').first()).toBe(runTime);
  const [first, second] = (await edaha.get(`/runs/${id}/rounds`)).rounds;
  const axis = written(first.endedAt - run.createdAt + run.endedAt - second.startedAt);
  await textOf(page.locator('.axis > :last-child')).toBe(axis);
  await textOf(rowsIn(page, 'done').last().locator('.time')).toBe(leafTime);
  await rowsIn(page, 'done').last().click();
  await textOf(page.getByRole('complementary')).toContain(`${leafTime}, after`);
  await link(page, 'Runs').click();
  await textOf(page.locator(`a[href*="${id}"] .time`)).toBe(runTime);
});

test('a double click gives one answer, and a tick is sent with its note', async () => {
  const options = [{ label: 'red' }, { label: 'blue' }];
  edaha.script({
    asker: turns(ask({ question: 'First?', options }, { question: 'Second?', options, default: 'blue' }), 'Noted.'),
  });
  const { id } = await edaha.run('asker', { prompt: 'Go' });
  const page = await open(`/runs/${id}`);
  await textOf(card(page, 'First?')).toContain('Unanswered, it fails');
  await textOf(card(page, 'Second?')).toContain('Unanswered, it chooses “blue”');
  await card(page, 'Second?').getByLabel('blue', { exact: true }).check();
  await card(page, 'Second?').getByLabel('Your answer').fill('half writ');
  await card(page, 'First?').getByLabel('red').check();
  await card(page, 'First?').getByLabel('Your answer').fill('but dark');

  const answers = [];
  page.on('request', (request) => request.url().endsWith('/answers') && answers.push(request.postDataJSON().answer));
  await button(card(page, 'First?'), 'Answer').click();
  await card(page, 'First?').waitFor({ state: 'detached' });
  const second = button(card(page, 'Second?'), 'Answer');
  expect(await second.evaluate((one) => one.matches(':hover'))).toBe(true);
  for (const press of ['down', 'up']) await page.mouse[press]({ clickCount: 2 });

  await button(page, 'Clear the choice').click();
  await page.getByLabel('Your answer').fill('green');
  await second.click();
  await stateOf(page).toBe('Done');
  expect(answers).toEqual(['red, but dark', 'green']);
  expect(edaha.model.requests.at(-1).results[0].text).toMatch(/red, but dark.*green/s);
  expect(await page.locator('form.question').count()).toBe(0);
});

test('a denial that comes after an approval is told so', async () => {
  edaha.script({ careful: turns(call('Write', { file_path: 'a.md', content: 'x' }), 'Written.') });
  const { id, run } = await edaha.run('careful', { prompt: 'Go' });
  const page = await open(`/runs/${id}`);
  await page.route('**/answers', async (route) => {
    await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: 'yes' });
    await stateOf(page).toBe('Done');
    await route.continue();
  });
  await button(page, 'Deny').click();
  await textOf(card(page, 'a.md').getByRole('alert')).toContain('Already approved');
  expect(await button(page, 'Deny').count()).toBe(0);
  await button(page, 'Dismiss').click();
  await card(page, 'a.md').waitFor({ state: 'detached' });
});

test('all open questions are counted, and an answer whose question closes is not lost', async () => {
  edaha.script({ asker: turns(({ prompt }) => ask({ question: `Is ${prompt} right?` }), 'Noted.') });
  const id = await edaha.start('askers', { input: numbers(60), limits: { budget: 100 } });
  const page = await open(`/runs/${id}`);
  await button(page, '57 more waiting for you').click();
  await page.getByText('10 more will show as you answer these.').waitFor();
  await page.getByLabel('Your answer').first().fill('A long thought');
  await edaha.post(`/runs/${id}/cancel`);
  await expect.poll(() => page.locator('form.question').count()).toBe(1);
  await textOf(page.locator('form.question')).toMatch(/A long thought\s+This was closed before you sent/);
});

test('a node lists its side effects', async () => {
  edaha.script({ clerk: turns(call('refund', { usd: 80 }), 'Refunded.') });
  const { id } = await edaha.run('clerk', { prompt: 'Go' });
  const page = await open(`/runs/${id}/tree?node=root`);
  await textOf(page.locator('aside section', { hasText: 'Side effects' })).toMatch(/refund.*80/s);
});
