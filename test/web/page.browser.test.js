import { expect, test } from 'vitest';
import { eventually, project } from '../cli/project.js';
import { fan, numbers } from '../run/fan.js';
import { call, httpError, inOrder, rss, turns, useEdaha } from '../support/index.js';
import { button, downloadBy, link, rowsIn, stateOf, textOf, useBrowser } from './browser.js';
import { relayTo } from './relay.js';

const edaha = useEdaha({
  agents: {
    lead: {
      tools: 'Agent(leaf), AskUserQuestion, Write',
      input: { count: { type: 'integer', default: 2 }, tone: { enum: ['dry', 'warm'], default: 'dry' } },
    },
    leaf: { tools: [] },
    careful: { tools: 'Write', approve: ['Write'] },
    fan: fan('leaf'),
    digest: { steps: [{ WebFetch: { url: 'https://example.test/rss' } }], body: '# {{ r1[0].title }}' },
    daily: {
      tools: [],
      schedule: { cron: '0 7 1 1 *', timezone: 'Asia/Tokyo', prompt: 'Go' },
      deliver: [{ webhook: 'UNSET_HOOK' }],
    },
    'skills/brief/SKILL.md': '---\ndescription: Briefs\nargument-hint: "[topic]"\n---\nBrief on $ARGUMENTS',
    odd: { tools: [], modle: 'haiku' },
  },
});

const { newPage, open } = useBrowser(edaha);

test('a person signs in, starts a run, watches it, answers a question and reads the report', async () => {
  const gate = Promise.withResolvers();
  const question = { question: 'How deep?', options: [{ label: 'quick' }, { label: 'deep' }] };
  edaha.script({
    lead: turns(
      ['North', 'South'].map((prompt) => call('Agent', { subagent_type: 'leaf', prompt, description: prompt })),
      call('AskUserQuestion', { questions: [question] }),
      ({ results }) =>
        `# 調査の結果\n\n**結論：**これは\n\n| Depth |\n|---|\n| ${results[0].text.split('\n').at(-1)} |`,
      ({ latest }) => `You said: ${latest}`,
    ),
    leaf: () => gate.promise,
  });
  const page = await newPage();
  await page.goto(edaha.local().url);
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await textOf(page.getByRole('alert')).toContain('not the token');
  await page.getByLabel('Token').fill(` ${edaha.local().token} `);
  await page.keyboard.press('Enter');

  await link(page, 'New run').click();
  await page.getByRole('link', { name: /^lead/ }).click();
  await page.getByLabel('count').fill('many');
  await button(page, 'Start run').click();
  await textOf(page.getByRole('alert')).toContain('count takes a value of type integer');
  await page.getByLabel('Prompt').fill('Survey the coast');
  await page.getByLabel('count').fill('７');
  await page.getByLabel('tone').selectOption('warm');
  await page.getByText('Files and limits').click();
  await page.getByLabel('Budget').fill('3');
  await page
    .getByLabel('Add files')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('海') });
  await button(page, 'Start run').click();

  await expect.poll(() => rowsIn(page, 'running').count()).toBe(2);
  gate.resolve('Found.');
  await page.getByLabel('deep', { exact: true }).check();
  expect(await rowsIn(page, 'done').count()).toBe(2);
  await button(page, 'Answer').click();
  await stateOf(page).toBe('Done');
  const [run] = (await edaha.get('/runs?limit=1')).runs;
  expect((await edaha.get(`/runs/${run.id}/nodes/root`)).task).toMatchObject({ input: { count: 7, tone: 'warm' } });
  await textOf(page.locator('.figures')).toMatch(new RegExp(`\\$${run.usage.usd.toFixed(4)}\\s+of \\$3`));

  await link(page, 'Read the report').click();
  await textOf(page.locator('article h1 [lang=ja]')).toBe('調査の結果');
  await textOf(page.locator('article strong')).toBe('結論：');
  await textOf(page.getByRole('cell')).toBe('deep');
  expect(await downloadBy(page, button(page, 'Download Markdown'))).toBe(await edaha.get(`/runs/${run.id}/report`));
  await page.getByLabel('Continue the conversation').fill('And the hills?');
  await page.keyboard.press('Control+Enter');
  await textOf(page.getByRole('article').last()).toMatch(/You said:.*And the hills\?/s);
  await link(page, 'Files').click();
  expect(await downloadBy(page, page.getByRole('button', { name: 'a.txt' }))).toBe('海');

  const kept = JSON.stringify(await page.context().storageState());
  expect(kept).not.toContain(edaha.local().token);
  expect(await page.evaluate(() => document.cookie)).toBe('');
  await button(page, 'Sign out').click();
  await page.getByLabel('Token').waitFor();
  await expect.poll(() => page.context().cookies()).toEqual([]);
});

test('a hostile title, file name, question and answer each show as text', async () => {
  const title = '<img src=x onerror=alert(1)> [a](javascript:alert(1)) **b**';
  const file = '<svg onload=alert(2)>"&amp;\u202egpj.html';
  const answer = [
    '<script>alert(3)</script> <iframe src="/"></iframe> <a href="javascript:alert(4)">four</a>',
    '[five](javascript:alert(5)) [six](data:text/html,6) [seven](/session) [eight](//tracker.test/8) <javascript:alert(9)>',
    '![pixel](https://tracker.test/p.png) [fine](https://example.test/a"onclick="alert(10))',
  ].join('\n\n');
  edaha.web({ 'https://example.test/rss': rss([{ title: title.replaceAll('<', '&lt;') }]) });
  edaha.script({
    lead: turns(
      [
        call('Agent', { subagent_type: 'leaf', prompt: title, description: title }),
        call('Write', { file_path: file, content: answer }),
        call('AskUserQuestion', { questions: [{ question: title, options: [{ label: title }] }] }),
      ],
      answer,
    ),
    leaf: answer,
  });
  const id = await edaha.start('lead', { prompt: `${title} ${answer}` });
  const page = await open('/runs');
  async function showsAsText(locator, text) {
    await textOf(locator).toContain(text);
    expect(await page.locator('main :is(img, script, iframe, svg:not(.icon), [onclick], [onerror])').count()).toBe(0);
    const links = await page.locator('main a').evaluateAll((all) => all.map((one) => one.getAttribute('href')));
    expect(links.filter((href) => !/^(#\/|https:\/\/)/.test(href))).toEqual([]);
  }
  await showsAsText(page.locator(`a[href*="${id}"]`), title);
  await page.locator(`a[href*="${id}"]`).click();
  await showsAsText(page.getByRole('form', { name: 'lead asks' }), title);
  await showsAsText(rowsIn(page, 'done'), title);
  await rowsIn(page, 'done').click();
  await showsAsText(page.locator('aside .prose'), '<script>alert(3)</script>');
  expect(await page.locator('aside .prose a').allInnerTexts()).toEqual(['pixel', 'fine']);
  await page.getByRole('radio').check();
  await button(page, 'Answer').click();
  await link(page, 'Read the report').click();
  await showsAsText(page.getByRole('article'), '<script>alert(3)</script>');
  await link(page, 'Files').click();
  await showsAsText(page.locator('.files'), file.replace('\u202e', '\ufffd'));
  expect(await downloadBy(page, page.locator('.files button'))).toBe(answer);
  await page.goto(`${edaha.local().url}/#/runs/${(await edaha.run('digest')).id}/report`);
  await showsAsText(page.locator('article h1'), title);
});

test('failed and unverified nodes stand out, and a node shows its retries, calls and stored results', async () => {
  const flaky = inOrder(httpError(500, { headers: { 'retry-after': '0' } }), 'Steady now.');
  const replies = { 1: () => 'See https://example.test/invented', 2: () => httpError(400), 3: flaky, 4: () => 'Fine.' };
  edaha.script({ leaf: (request) => replies[/\d/.exec(request.prompt)[0]](request) });
  const { id, run } = await edaha.run('fan', { input: numbers(4) });
  const page = await open(`/runs/${id}`);
  const panel = page.getByRole('complementary');

  await page.getByRole('treeitem').filter({ hasText: 'retried' }).click();
  await textOf(panel).toMatch(/Retries.*500.*Steady now/is);
  await panel.getByRole('link', { name: 'fan' }).click();
  await panel.locator('summary', { hasText: 'Agent' }).click();
  await button(page, 'Show it whole').click();
  await textOf(panel).toContain('"answer": "Fine."');

  await page.getByRole('button', { name: 'Problems' }).click();
  await expect.poll(() => page.getByRole('treeitem').count()).toBe(3);
  await textOf(rowsIn(page, 'failed')).toMatch(/leaf 2\s.*Scripted 400/);
  await page.getByRole('treeitem').filter({ hasText: 'unverified' }).last().click();
  await textOf(panel).toMatch(/Unverified.*example\.test\/invented/s);
  await link(page, 'Cost').click();
  await textOf(page.getByRole('table').first()).toContain(`leaf\t${run.usage.calls}\t${run.usage.inputTokens}`);
});

test('on a phone, a person denies, cancels, resumes, approves and deletes', async () => {
  const write = (file_path) => call('Write', { file_path, content: 'x' });
  edaha.script({ careful: turns(write('first.md'), write('second.md'), 'Written.') });
  const id = await edaha.start('careful', { prompt: 'Go' });
  const page = await open(`/runs/${id}`, {
    page: await newPage({ viewport: { width: 360, height: 700 }, hasTouch: true }),
  });
  await button(page, 'Deny').tap();
  await textOf(page.getByRole('form', { name: 'needs your approval' })).toContain('second.md');
  expect(await page.locator('main').evaluate((main) => main.scrollWidth)).toBe(360);
  for (const verb of ['Cancel', 'Resume']) {
    await button(page, verb).tap();
    await button(page, `${verb} run`).tap();
  }
  await button(page, 'Approve').tap();
  await stateOf(page).toBe('Done');
  expect((await edaha.get(`/runs/${id}/files`)).files).toMatchObject([{ path: 'second.md' }]);

  await page.getByRole('treeitem').tap();
  await page.locator('aside:focus').waitFor();
  expect(await button(page, 'Delete').count()).toBe(0);
  await page.keyboard.press('Escape');
  await page.locator('[role=tree]:focus').waitFor();

  await button(page, 'Delete').tap();
  await button(page, 'Delete run').tap();
  await page.getByRole('heading', { name: 'Runs' }).waitFor();
  await page.goBack();
  await page.getByText('There is no such run').waitFor();
});

test('a long tree draws only what is in sight, and the keyboard reaches all of it', async () => {
  edaha.script({ leaf: ({ prompt }) => `Answer to ${prompt}` });
  const { id } = await edaha.run('fan', { input: numbers(150) });
  const page = await open(`/runs/${id}`);
  await page.getByRole('tree').focus();
  expect(await page.getByRole('treeitem').count()).toBeLessThan(60);
  for (const key of ['End', 'Enter']) await page.getByRole('tree').press(key);
  await textOf(page.getByRole('complementary')).toContain('Answer to 150');
  await page.keyboard.press('ArrowUp');
  await textOf(page.getByRole('complementary')).toContain('Answer to 149');
  await textOf(page.getByRole('treeitem', { selected: true })).toContain('149');
  for (const key of ['Escape', 'ArrowLeft', 'ArrowLeft']) await page.getByRole('tree').press(key);
  await expect.poll(() => page.getByRole('treeitem').count()).toBe(1);
  await page.getByLabel('Find a node').fill('77');
  await expect.poll(() => page.getByRole('treeitem').count()).toBe(2);
});

test('the keyboard goes from an agent straight to its form, and scrolls the report', async () => {
  edaha.script({ careful: 'A line.\n\n'.repeat(200) });
  const page = await open('/library');
  await page.getByRole('link', { name: /^careful/ }).press('Enter');
  await page.getByRole('heading', { name: 'careful' }).waitFor();
  for (const key of ['Tab', 'Tab', 'G', 'o', 'Control+Enter']) await page.keyboard.press(key);
  await link(page, 'Read the report').press('Enter');
  await textOf(page.getByRole('article')).toContain('A line.');
  await page.locator('main:focus').waitFor();
  await page.keyboard.press('PageDown');
  await expect.poll(() => page.locator('main').evaluate((main) => main.scrollTop)).toBeGreaterThan(0);
});

test('a form sent again after its reply was lost, and after a reload, starts one run', async () => {
  edaha.script({ leaf: 'Once.' });
  const page = await open('/library?agent=leaf');
  await page.route('**/runs', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByLabel('Prompt').fill('Only once');
  await button(page, 'Start run').click();
  await textOf(page.getByRole('alert')).toContain('Could not reach');
  await edaha.wait((await edaha.get('/runs?agent=leaf')).runs[0].id);
  await page.reload();
  await button(page, 'Start run').click();
  await stateOf(page).toBe('Done');
  expect(edaha.model.requestsOf('leaf')).toHaveLength(1);
});

test('it picks up where it left off after a dropped connection', async () => {
  const gates = [1, 2].map(() => Promise.withResolvers());
  edaha.script({ leaf: ({ prompt }) => gates[/\d/.exec(prompt)[0] - 1].promise });
  const id = await edaha.start('fan', { input: numbers(2) });
  const relay = await relayTo(edaha.local().url);
  const page = await open(`/runs/${id}`, relay);
  await expect.poll(() => rowsIn(page, 'running').count()).toBe(2);

  relay.drop();
  await page.getByText('Reconnecting').waitFor();
  gates[0].resolve('One');
  const resumed = page.waitForRequest((request) => Number(request.headers()['last-event-id']) > 0);
  relay.mend();
  await resumed;
  await expect.poll(() => rowsIn(page, 'done').count()).toBe(1);
  expect(await page.getByText('Reconnecting').count()).toBe(0);
  gates[1].resolve('Two');
  await stateOf(page).toBe('Done');
  expect(await page.getByRole('treeitem').count()).toBe(3);
});

test('the link from `edaha dev` signs in and leaves no trace, and its server and another keep their own sessions', async () => {
  const dev = (await project({ solo: { tools: [] } })).start('dev', '--port', '0');
  await eventually(() => expect(dev.stdout).toContain('#ticket='));
  const [, token, signInLink] = /EDAHA_TOKEN=(\S+)\nOpen (\S+)/.exec(dev.stdout);
  expect(signInLink).not.toContain(token);

  const page = await open('/library?agent=odd');
  await textOf(page.locator('.sheet')).toMatch(/odd\.md:\d+.*modle/);
  await page.goto(signInLink);
  await page.getByText('No runs yet').waitFor();
  expect(page.url()).not.toContain('ticket');
  await button(page, 'Sign out').click();
  await page.getByLabel('Token').waitFor();
  await page.goto(signInLink);
  await textOf(page.getByRole('alert')).toContain('has been used');

  await page.goto(`${edaha.local().url}/#/library`);
  await page.getByRole('link', { name: /^careful/ }).waitFor();
  await page.context().clearCookies();
  await link(page, 'Runs').click();
  await textOf(page.getByRole('alert')).toContain('session has ended');
});

test("the library shows a skill's hint and a schedule, and a run shows what became of its delivery", async () => {
  edaha.script({ daily: 'News.' });
  const page = await open('/library?agent=/brief');
  expect(await page.getByLabel('Arguments').getAttribute('placeholder')).toBe('[topic]');
  await page.getByRole('link', { name: /^daily/ }).click();
  await textOf(page.locator('.facts')).toMatch(/0 7 1 1 \* Asia\/Tokyo, next in /);
  await page.getByLabel('Prompt').fill('Go');
  await page.getByLabel('Deliver the report to webhook').check();
  await button(page, 'Start run').click();
  await textOf(page.locator('.run-head')).toContain('could not be sent to webhook UNSET_HOOK');
});
