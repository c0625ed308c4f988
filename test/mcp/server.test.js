import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: {
    writer: { tools: [], input: { tone: { type: 'string', default: 'plain' } } },
    asker: { tools: 'AskUserQuestion' },
    'skills/tidy/SKILL.md': { body: 'Tidy it.' },
  },
});

async function connect(token = edaha.local().token) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', edaha.local().url), { requestInit }));
  onTestFinished(() => client.close());
  return (name, args = {}) => client.callTool({ name, arguments: args });
}

test('the official client lists agents, starts a run, follows it and reads its report', async () => {
  const gate = Promise.withResolvers();
  edaha.script({ writer: () => gate.promise });
  const use = await connect();
  const { agents } = (await use('list_agents')).structuredContent;
  expect(agents.map(({ name }) => name)).toEqual(['asker', 'writer', '/tidy']);

  const { id, status } = (await use('start_run', { agent: 'writer', prompt: 'Go', input: { tone: 'dry' } }))
    .structuredContent;
  expect(status).toBe('running');
  expect(await use('get_report', { id })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('not ended') }],
  });
  gate.resolve('# Written');
  expect((await use('get_run', { id, wait: 30 })).structuredContent).toMatchObject({
    status: 'done',
    summary: '# Written',
    nodes: 1,
  });
  expect((await use('get_report', { id })).content).toEqual([{ type: 'text', text: '# Written\n' }]);
});

test('a long report gives a short summary, and is read in pages', async () => {
  const answer = '🌿 leaf '.repeat(9000).trim();
  edaha.script({ writer: answer });
  const use = await connect();
  const { id, summary } = (await use('start_run', { agent: 'writer', wait: 30 })).structuredContent;
  expect(summary.length).toBeLessThanOrEqual(200);
  const [first, more] = (await use('get_report', { id })).content;
  const [rest] = (await use('get_report', { id, offset: Number(/offset (\d+)/.exec(more.text)[1]) })).content;
  expect(first.text + rest.text).toBe(`${answer}\n`);
});

test('a question reaches the client, whose answer goes back', async () => {
  edaha.script({
    asker: turns(call('AskUserQuestion', { questions: [{ question: 'Which?' }] }), ({ results }) => results[0].text),
  });
  const use = await connect();
  const { id, questions } = (await use('start_run', { agent: 'asker', wait: 30 })).structuredContent;
  await use('answer_question', { id, question: questions[0].id, answer: 'The blue one' });
  expect((await use('get_run', { id, wait: 30 })).structuredContent.summary).toContain('The blue one');
});

test('a key makes two calls one run, which can be cancelled', async () => {
  edaha.script({ asker: call('AskUserQuestion', { questions: [{ question: 'Which?' }] }) });
  const use = await connect();
  const start = async () => (await use('start_run', { agent: 'asker', key: 'once', wait: 30 })).structuredContent.id;
  const id = await start();
  expect(await start()).toBe(id);
  expect((await use('cancel_run', { id })).structuredContent.status).toBe('cancelled');
});

test('a mistake is an error that names its cause', async () => {
  const use = await connect();
  expect(await use('start_run', { agent: 'writter' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('"writer"') }],
  });
  expect(await use('get_run', { id: 'nonsense' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('no such run') }],
  });
});

test('it needs the token', async () => {
  await expect(connect('wrong')).rejects.toThrow(/Authorization: Bearer/);
});
