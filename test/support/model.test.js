import Anthropic from '@anthropic-ai/sdk';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { startModel } from './model.js';
import { call, cut, httpError, inOrder, reply, search, stall, streamError, turns } from './replies.js';

let model, client;
beforeAll(async () => {
  model = await startModel();
  client = new Anthropic({ baseURL: model.url, apiKey: 'key', maxRetries: 0 });
});
afterEach(() => model.verify());
afterAll(() => model.close());

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const tool = { name: 'Look', input_schema: { type: 'object' } };
const first = {
  model: 'claude-sonnet-5-6',
  max_tokens: 100,
  system: 'Be brief.',
  tools: [tool],
  messages: [user('Hi')],
};
const ask = (changes, options) => client.messages.stream({ ...first, ...changes }, options).finalMessage();
const format = (schema) => ({ output_config: { format: { type: 'json_schema', schema } } });
const object = (properties) => ({ type: 'object', properties, additionalProperties: false });
const cached = { type: 'text', text: 'x', cache_control: { type: 'ephemeral' } };

async function expectRefused(asking, message) {
  await expect(asking).rejects.toThrow(message);
  expect(() => model.verify()).toThrow(message);
}

test('the SDK holds a conversation with a script', async () => {
  const long = '枝葉🌿'.repeat(500);
  model.script(turns([long, call('Look', { at: long })], ({ results }) => ({ saw: results[0].text })));

  const { content, stop_reason } = await ask();
  const result = { type: 'tool_result', tool_use_id: content[2].id, content: 'a leaf' };
  const second = await ask({ messages: [user([{ ...cached, text: 'Hi' }]), assistant(content), user([result])] });

  expect(stop_reason).toBe('tool_use');
  expect(content).toMatchObject([{ type: 'thinking' }, { text: long }, { name: 'Look', input: { at: long } }]);
  expect(second.content[1].text).toBe('{"saw":"a leaf"}');
  expect(model.requests[1]).toMatchObject({ turn: 2, prompt: 'Hi', system: 'Be brief.', tools: ['Look'] });
});

test('a paused turn may be continued, and a finished one may not', async () => {
  const found = search('leaves', [{ title: 'Leaves', url: 'https://example.com/' }]);
  model.script(turns(reply(found, { stop: 'pause_turn', usage: { input_tokens: 7 } }), 'Done'));

  const tools = [{ type: 'web_search_20260318', name: 'web_search' }];
  const paused = await ask({ tools });
  const messages = [user('Hi'), assistant(paused.content)];
  const { content } = await ask({ tools, messages });

  expect(paused.usage).toMatchObject({ input_tokens: 7, server_tool_use: { web_search_requests: 1 } });
  await expectRefused(ask({ tools, messages: [user('Hi'), assistant([...paused.content, ...content])] }), 'prefill');
});

test.each([
  ['temperature', { temperature: 0 }],
  ['forced tool use', { tool_choice: { type: 'any' } }],
  ['budget_tokens', { thinking: { type: 'enabled', budget_tokens: 2000 } }],
  ['prefill', { messages: [user('Hi'), assistant('Well')] }],
  ['non-whitespace', { messages: [user('')] }],
  ['surrogate', { messages: [user('🌿'.slice(0, 1))] }],
  ['exactly one', { messages: [user([{ type: 'tool_result', tool_use_id: 'toolu_1' }])] }],
  ['should match pattern', { tools: [{ ...tool, name: 'a.b' }] }],
  ['unique', { tools: [tool, tool] }],
  ['additionalProperties', format({ type: 'object' })],
  ['maxLength', format(object({ a: { type: 'array', items: { type: 'string', maxLength: 3 } } }))],
  ['recursive', format(object({ a: { $ref: '#' } }))],
  ['maximum of 4', { cache_control: cached.cache_control, system: [cached, cached, cached, cached] }],
  ['model: sonnet', { model: 'sonnet' }],
])('refuses: %s', (message, changes) => expectRefused(ask(changes), message));

test('refuses a request without a key', async () => {
  const response = await fetch(`${model.url}/v1/messages`, { method: 'POST', body: JSON.stringify(first) });

  expect(response.status).toBe(401);
  expect(await response.json()).toMatchObject({ type: 'error', error: { type: 'authentication_error' } });
  expect(() => model.verify()).toThrow('x-api-key');
});

describe('in a second turn, refuses', () => {
  const note = { type: 'text', text: 'Also' };
  const history = (blocks, answer, prompt = 'Hi') => ({ messages: [user(prompt), assistant(blocks), user(answer)] });

  test.each([
    ['another system prompt', 'bound to', (blocks, result) => ({ ...history(blocks, [result]), system: 'Be long.' })],
    ['other tools', 'bound to', (blocks, result) => ({ ...history(blocks, [result]), tools: [] })],
    ['another first message', 'bound to', (blocks, result) => history(blocks, [result], 'Hello')],
    ['dropped thinking', 'unchanged', (blocks, result) => history(blocks.slice(1), [result])],
    ['an edited call', 'unchanged', ([a, b], result) => history([a, { ...b, input: { x: 1 } }], [result])],
    ['text before a result', 'must come before', (blocks, result) => history(blocks, [note, result])],
    ['a missing result', 'exactly one', (blocks) => history(blocks, [note])],
  ])('%s', async (_name, message, change) => {
    model.script(call('Look'));
    const { content } = await ask();

    await expectRefused(ask(change(content, { type: 'tool_result', tool_use_id: content[1].id })), message);
  });
});

test('a call with no reply, or a script that throws, fails the test', async () => {
  model.script(turns());
  await expectRefused(ask(), 'Surprise call');
  model.script(() => expect(1).toBe(2));
  await expectRefused(ask(), 'expected 1 to be 2');
});

test('faults reach the SDK as the real ones do', async () => {
  const limited = httpError(429, { headers: { 'retry-after': '3' }, code: 'enforced_spend_limit_reached' });
  model.script(inOrder(limited, ['Half', streamError()], cut(), 'Whole'));

  const error = await ask().catch((thrown) => thrown);
  expect(error).toMatchObject({ status: 429, type: 'rate_limit_error', errorCode: 'enforced_spend_limit_reached' });
  expect(error.headers.get('retry-after')).toBe('3');
  await expect(ask()).rejects.toMatchObject({ status: undefined, type: 'overloaded_error' });
  await expect(ask()).rejects.toThrow(/terminated|connection/i);
  expect((await ask()).content[1].text).toBe('Whole');
  expect(model.requests.filter((request) => request.hungUp)).toEqual([]);
});

test('notes a client that hangs up on a stall', async () => {
  model.script(stall());
  const stream = client.messages.stream(first);
  stream.on('streamEvent', () => stream.abort());

  await expect(stream.finalMessage()).rejects.toThrow('abort');
  await model.requests[0].closed;
  expect(model.requests[0].hungUp).toBe(true);
});
