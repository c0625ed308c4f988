import { expect, test } from 'vitest';
import { useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: {
    'settings.json': '{"permissions": {"deny": ["Read(secrets/**)"]}}',
    judge: { tools: [] },
    searcher: { tools: 'WebSearch' },
    reader: { tools: 'Read' },
    boss: { tools: 'Agent(reader)' },
    chair: { tools: 'Agent(judge)' },
    fixed: { steps: [{ Agent: { subagent_type: 'judge', prompt: 'Go' } }], body: 'Judged' },
  },
  script: () => 'Done.',
});

async function promptOf(agent, files) {
  await edaha.run(agent, { prompt: 'Check', files });
  return edaha.model.requestsOf(agent)[0].prompt;
}

test.each(['judge', 'searcher', 'chair'])('%s, whose team cannot read files, gets their text', async (agent) => {
  expect(await promptOf(agent, { 'plan.md': 'Sell tea' })).toContain('<file name="plan.md">\nSell tea\n</file>');
});

test('a root that can only hand files on is told so', async () => {
  const prompt = await promptOf('boss', { 'plan.md': 'Sell tea' });
  expect(prompt).toMatch(/"plan.md"\n.*You cannot read them yourself/);
  expect(prompt).not.toContain('Sell tea');
});

test('piped input is named among any number of files', async () => {
  const many = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`many/${at}`, 'text']));
  expect(await promptOf('reader', { ...many, 'stdin.txt': 'A diff' })).toContain('"stdin.txt"');
});

test.each([
  ['is denied', 'judge', { 'secrets/key.txt': 'hush' }, 'denied by Read(secrets/**)'],
  ['is no text', 'judge', { 'a.png': { base64: 'if8=' } }, 'a.png is not UTF-8 text'],
  ['is too long', 'judge', { 'a.txt': 'a'.repeat(1_000_000) }, 'at most 1,000,000 characters'],
  ['no step uses', 'fixed', { 'a.txt': 'A' }, 'neither they nor their agents use files'],
])('a file that %s refuses the run', async (_what, agent, files, cause) => {
  const response = await edaha.request('POST', '/runs', { agent, files });
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(cause)]);
  expect(edaha.model.requests).toEqual([]);
});
