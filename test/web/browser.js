import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { launchChromium } from './chromium.js';

/** Gives a test file one browser, and ways to open the page of `edaha` in it. */
export function useBrowser(edaha) {
  let browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());

  /** A page that fails its test if it throws, breaks its policy, opens a dialog or asks another host for anything. */
  async function newPage(options) {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(15_000);
    const page = await context.newPage();
    const surprises = [];
    page.on('pageerror', (error) => surprises.push(error.message));
    page.on('dialog', (dialog) => surprises.push(dialog.message()));
    page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && surprises.push(line.text()));
    page.on('request', (request) => request.url().includes('http://127.0.0.1:') || surprises.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(surprises).toEqual([]);
    });
    return page;
  }

  async function open(path, { url = edaha.local().url, page } = {}) {
    page ??= await newPage();
    await page.goto(await createClient({ ...edaha.local(), url }).signInLink());
    await button(page, 'Sign out').waitFor();
    await page.goto(`${url}/#${path}`);
    return page;
  }

  return { newPage, open };
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const link = (page, name) => page.getByRole('link', { name, exact: true });
export const textOf = (locator) => expect.poll(() => locator.innerText());
export const stateOf = (page) => textOf(page.getByLabel('State of the run'));
export const rowsIn = (page, state) =>
  page.getByRole('treeitem').filter({ has: page.getByRole('img', { name: state }) });

export async function downloadBy(page, locator) {
  const [download] = await Promise.all([page.waitForEvent('download'), locator.click()]);
  return readFileSync(await download.path(), 'utf8');
}
