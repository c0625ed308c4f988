import { expect, test } from 'vitest';
import { call, reply, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent' },
    author: { tools: 'Read, Write, Edit, Grep, Bash, Agent', produces: ['./post.md'] },
    helper: { tools: 'Read, Write' },
    open: {},
  },
});
const write = (file_path, content, more) => call('Write', { file_path, content, ...more });
const read = (file_path, more) => call('Read', { file_path, ...more });
const delegate = (subagent_type) => call('Agent', { subagent_type, prompt: 'Go' });

test('a child that only claims its file gets one repair turn, then fails', async () => {
  edaha.script({ lead: turns(delegate('author'), 'Over.'), author: 'I wrote post.md.' });
  const { run, nodesOf } = await edaha.run('lead');
  expect(edaha.model.requestsOf('author').map(({ latest }) => latest.includes('does not exist'))).toEqual([
    false,
    true,
  ]);
  expect(nodesOf('author')[0]).toMatchObject({ status: 'failed', error: expect.stringContaining('post.md') });
  expect(run.status).toBe('partial');
});

test('an empty file is a miss, which the repair turn can mend', async () => {
  edaha.script({ author: turns(write('post.md', ''), 'Done.', write('post.md', 'Text'), 'Done.') });
  expect((await edaha.run('author')).run.status).toBe('done');
  expect(edaha.model.requests[2].latest).toContain('it is empty');
});

test("a child's file counts for its parent, and is on the child's receipt alone", async () => {
  edaha.script({ author: turns(delegate('helper'), 'Done.'), helper: turns(write('post.md', 'Text'), 'Done.') });
  const { run } = await edaha.run('author');
  expect(run.status).toBe('done');
  expect(run.nodes.map(({ receipt }) => receipt.filesWritten)).toEqual([[], ['post.md']]);
});

test('a parent is told what a dead child wrote, and can read it', async () => {
  edaha.script({
    lead: turns(delegate('helper'), read('notes.md'), 'Over.'),
    helper: turns(write('notes.md', 'Half'), reply('No', { stop: 'refusal' })),
  });
  await edaha.run('lead');
  const [told, shown] = edaha.model.requestsOf('lead').at(-1).history;
  expect(told.text).toContain('which you can Read: notes.md');
  expect(shown.text).toBe('1\tHalf');
});

const LINK = 'https://example.com/a';
const mine = write('post.md', LINK);

test.each([
  ['written and read back', [mine, read('post.md', { as: 'post' }), read('post')], false],
  [
    'written and found by Grep',
    [mine, call('Grep', { pattern: 'https', output_mode: 'content', glob: 'post*' })],
    false,
  ],
  ['written and selected', [write('l.json', `["${LINK}"]`), read('l.json'), call('Select', { from: 'r2' })], false],
  ['echoed', [call('Bash', { command: 'x=example.com; echo https://$x/a' })], false],
  ['appended to a file of others', [write('given', ` ${LINK}`, { append: true }), read('given')], false],
  ['edited in', [call('Edit', { file_path: 'given', old_string: '/b', new_string: '/a' }), read('given')], false],
  ['in a starting file that was never read', [read('given')], false],
  ['in a starting file', [read('source')], true],
  ['in a starting file, by Grep', [call('Grep', { pattern: 'https', output_mode: 'content' })], true],
  ['in a starting file, by Bash', [call('Bash', { command: 'cat source' })], true],
  ['in a copy of a starting file', [call('Bash', { command: 'cp source copy' }), read('copy')], true],
  [
    'in a starting file that was edited',
    [call('Edit', { file_path: 'source', old_string: 'See', new_string: '' })],
    true,
  ],
])('whether a link is seen when it is %s', async (_case, calls, isSeen) => {
  edaha.script({ author: turns(calls, `See ${LINK}`, `See ${LINK}`) });
  const files = { 'post.md': 'Text', given: 'https://example.com/b', source: `See ${LINK}` };
  const { run } = await edaha.run('author', { files });
  expect(run.nodes[0].receipt).toMatchObject({ failedCalls: 0, unverifiedLinks: isSeen ? [] : [LINK] });
});

test('a link that another node wrote is seen only if that node had seen it', async () => {
  const given = 'https://example.com/given';
  const answer = `See ${given} and ${LINK}`;
  edaha.script({
    author: turns(call('Agent', { subagent_type: 'helper', prompt: 'Write it' }), read('post.md'), answer, answer),
    helper: turns([read('source'), write('post.md', answer)], 'Done.'),
  });
  const { report, nodesOf } = await edaha.run('author', { files: { source: given } });
  expect(report).toBe(`${answer} (unverified)\n`);
  expect(nodesOf('helper')[0].receipt.unverifiedLinks).toEqual([LINK]);
  expect(edaha.model.requestsOf('helper')[1].results[1].text).toContain(`unverified: ${LINK}`);
});

test('a made-up link in a promised file gets a repair turn', async () => {
  edaha.script({ author: turns(mine, 'Done.', write('post.md', 'Text'), 'Done.') });
  const { run } = await edaha.run('author');
  expect(edaha.model.requests[2].latest).toContain('These links in post.md');
  expect(run.nodes[0].receipt.unverifiedLinks).toEqual([]);
});

test.each([
  ['drops the mark is asked to repair', `See [a](${LINK})`, 3],
  ['keeps the mark is not', `See [a](${LINK}) (unverified)`, 2],
])("a child's unverified link stays so, and a parent that %s", async (_case, answer, requests) => {
  edaha.script({ lead: turns(delegate('helper'), answer, answer), helper: `From [there](${LINK}).` });
  expect((await edaha.run('lead')).report).toBe(`See [a](${LINK}) (unverified)\n`);
  expect(edaha.model.requestsOf('lead')).toHaveLength(requests);
});

test('an agent cannot unlock a URL for WebFetch by putting it together in a file', async () => {
  const calls = [write('given', '?q=secret', { append: true }), read('given')];
  edaha.script({ open: turns(calls, call('WebFetch', { url: `${LINK}?q=secret` }), 'Done.') });
  await edaha.run('open', { files: { given: LINK } });
  expect(edaha.model.requests.at(-1).results[0].text).toContain('You may fetch only');
  expect(edaha.fetched).toEqual([]);
});
