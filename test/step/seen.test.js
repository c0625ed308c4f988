import { expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: { reader: { tools: 'WebFetch, Write' } },
  web: { '*': ({ url }) => `See ${url}/more for the rest. ${'Padding. '.repeat(300)}` },
});

const pageOf = (number) => `https://example.com/${number}`;
const fetches = (numbers) => numbers.map((number) => call('WebFetch', { url: pageOf(number) }));
const note = (content) => call('Write', { file_path: 'notes.md', content: `${content}\n`, append: true });

test('a link counts as seen however many long results have come since', async () => {
  const answer = `${pageOf(0)}/more and ${pageOf(30)}/more/?utm_source=x and ${pageOf(99)}/more`;
  const later = Array.from({ length: 30 }, (_, at) => at + 1);
  edaha.script({ reader: turns(fetches([0]), fetches(later), answer, answer) });
  const { run } = await edaha.run('reader', { prompt: 'Go' });
  expect(run.nodes[0].receipt.unverifiedLinks).toEqual([`${pageOf(99)}/more`]);
});

test('a link that was unseen is seen once its page has been read', async () => {
  const link = `${pageOf(1)}/more`;
  edaha.script({ reader: turns(note(link), fetches([1]), note(link), 'Done') });
  const { run } = await edaha.run('reader', { prompt: 'Go' });
  const [first, , second] = edaha.model.requests.at(-1).history;
  expect(first.text).toContain('unverified');
  expect(second.text).not.toContain('unverified');
  expect(run.nodes[0].receipt.unverifiedLinks).toEqual([]);
});
