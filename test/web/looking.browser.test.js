import { expect, test } from 'vitest';
import { linkTo } from '../../src/delivery/link.ts';
import { call, httpError, turns, useEdaha } from '../support/index.js';
import { button, link, rowsIn, textOf, useBrowser } from './browser.js';

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent(leaf)' },
    leaf: { tools: [] },
    note: { steps: [{ Write: { file_path: 'a.md', content: 'a' } }], body: 'Noted' },
  },
});
const { newPage, open } = useBrowser(edaha);

test('runs are filtered and searched, and Back returns to the same place', async () => {
  edaha.script({ leaf: ({ prompt }) => (prompt.includes('東京') ? httpError(400) : 'Fine.') });
  const failed = await edaha.run('leaf', { prompt: '東京のニュース' });
  await edaha.run('leaf', { prompt: '大阪のニュース' });
  await Promise.all(Array.from({ length: 60 }, () => edaha.run('note')));
  const page = await open('/runs');
  const rows = page.locator('a.run-row');
  const rowCount = () => expect.poll(() => rows.count());
  const scroll = () => page.locator('main').evaluate((main) => main.scrollTop);

  await page.getByLabel('Agent').selectOption('note');
  await button(page, 'Show older runs').click();
  await rowCount().toBe(60);
  await rows.nth(55).scrollIntoViewIfNeeded();
  const place = await scroll();
  expect(place).toBeGreaterThan(1000);
  await rows.nth(55).click();
  await page.getByRole('tree').waitFor();
  await page.goBack();
  await rowCount().toBe(60);
  await expect.poll(scroll).toBe(place);
  expect(await page.getByLabel('Agent').inputValue()).toBe('note');

  await page.getByLabel('State').selectOption('Failed');
  await page.getByText('No run matches').waitFor();
  await page.getByLabel('Agent').selectOption('Any agent');
  await textOf(rows).toMatch(/Failed\s+leaf/);
  await page.getByLabel('State').selectOption('Any state');
  await page.getByLabel('Search the runs').fill('ﾆｭｰｽ LEAF');
  await rowCount().toBe(2);
  await page.getByLabel('Search the runs').fill('東京');
  await rowCount().toBe(1);
  await page.reload();
  await rowCount().toBe(1);
  expect(await rows.getAttribute('href')).toContain(failed.id);
  expect(await page.getByLabel('Search the runs').inputValue()).toBe('東京');
});

test('a second download starts while the first is under way', async () => {
  const { id } = await edaha.run('note', { files: { 'slow.txt': 'slow', 'quick.txt': 'quick' } });
  const page = await open(`/runs/${id}/files`);
  const gate = Promise.withResolvers();
  await page.route('**/slow.txt', (route) => gate.promise.then(() => route.continue()));
  const saved = [];
  page.on('download', (download) => saved.push(download.suggestedFilename()));
  for (const name of ['slow.txt', 'quick.txt']) await page.getByRole('button', { name }).click();
  await expect.poll(() => saved).toEqual(['quick.txt']);
  gate.resolve();
  await expect.poll(() => saved).toEqual(['quick.txt', 'slow.txt']);
});

test('a long label leaves room for the cause of a failure, and nothing breaks or overflows at 320 px', async () => {
  const description = 'Survey every harbour on the northern coast and list each of their ferries by name';
  edaha.script({
    lead: turns(call('Agent', { subagent_type: 'leaf', prompt: 'Go', description }), 'One is missing.'),
    leaf: httpError(400),
  });
  const { id } = await edaha.run('lead', { prompt: 'Go' });
  const page = await open(`/runs/${id}`);
  const widthInSight = (cause) =>
    Math.min(...[cause, cause.parentElement].map((one) => one.getBoundingClientRect().right)) -
    cause.getBoundingClientRect().left;
  const cause = rowsIn(page, 'failed').getByText('Scripted 400');
  expect(await cause.evaluate(widthInSight)).toBeGreaterThan(200);

  await page.setViewportSize({ width: 320, height: 640 });
  expect(await cause.evaluate(widthInSight)).toBeGreaterThan(100);
  const linesOf = (one) => {
    const range = document.createRange();
    range.selectNodeContents(one.lastChild);
    return range.getClientRects().length;
  };
  for (const one of [
    page.locator('.top .brand'),
    link(page, 'Runs'),
    link(page, 'Library'),
    button(page, 'Sign out'),
  ]) {
    expect(await one.evaluate(linesOf)).toBe(1);
  }
  for (const [path, text] of [
    [`/runs/${id}/report`, 'One is missing.'],
    [`/runs/${id}/tree`, 'Problems'],
    [`/runs/${id}/cost`, 'Calls'],
    ['/runs', 'Partial'],
    ['/library?agent=lead', 'Start run'],
  ]) {
    await page.goto(`${edaha.local().url}/#${path}`);
    await textOf(page.locator('main')).toContain(text);
    const widths = await page.locator('.top, main').evaluateAll((all) => all.map((one) => one.scrollWidth));
    expect(widths).toEqual([320, 320]);
  }
});

test("a signed page aligns its table, and its title is the heading's words", async () => {
  const heading = '```\n# not a heading\n```\n\n# **Pumps** & [valves](https://example.test) in `2027`';
  edaha.script({ leaf: `${heading}\n\n| A | B | C |\n|-|:-:|-:|\n| 1 | 2 | 3 |` });
  const { id } = await edaha.run('leaf', { prompt: 'See https://example.test' });
  const page = await newPage();
  await page.goto(linkTo({ EDAHA_TOKEN: edaha.local().token }, id, 1, edaha.local().url));
  expect(await page.title()).toBe('Pumps & valves in 2027');
  const sides = await page.locator('td').evaluateAll((all) => all.map((one) => getComputedStyle(one).textAlign));
  expect(sides).toEqual(['start', 'center', 'right']);
});
