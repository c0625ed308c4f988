import { expect, test } from 'vitest';
import { useChat } from '../chat/setup.js';
import { button, stateOf, textOf, useBrowser } from './browser.js';

const { edaha, slack, delivered } = await useChat();
const { open } = useBrowser(edaha);

test('the answer to a follow-up shows in the page, and does not go to the list', async () => {
  edaha.script({ writer: 'The digest' });
  const { id } = await edaha.run('writer', { prompt: 'Go', deliver: true });
  await delivered(id);
  edaha.script({ writer: 'Between us' });
  const page = await open(`/runs/${id}/report`);
  await page.getByLabel('Continue the conversation').fill('And?');
  await button(page, 'Send').click();

  await textOf(page.getByRole('region', { name: 'Round 2' })).toContain('Between us');
  await stateOf(page).toBe('Done');
  expect((await delivered(id)).deliveries).toHaveLength(1);
  expect(slack.messages).toMatchObject([{ text: 'The digest' }]);
});
