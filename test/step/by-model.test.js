import { describe, expect, test } from 'vitest';
import { call, httpError, inOrder, reply, rss, search, turns, useEdaha } from '../support/index.js';

const FEED = 'https://example.com/rss';

const edaha = useEdaha({
  agents: {
    lead: { tools: 'Agent(leaf, scorer, reader), WebFetch', model: 'opus' },
    leaf: { tools: [] },
    scorer: { tools: [], model: 'haiku', effort: 'low', output: { score: { type: 'integer', maximum: 5 } } },
    reader: { tools: 'WebFetch, WebSearch', maxTurns: 3 },
    chain: { tools: 'Agent(chain)' },
  },
});

describe('a request', () => {
  test('to an agent without tools holds its own prompt and its input, and nothing more', async () => {
    edaha.script({ leaf: 'ok' });
    await edaha.run('leaf', { prompt: 'Say {{ this }}', input: { tone: 'dry' } });
    const [{ body, prompt }] = edaha.model.requests;
    expect(prompt).toBe('Say {{ this }}\n\ntone: dry');
    expect(body).toMatchObject({
      model: 'claude-sonnet-5-6',
      max_tokens: 8000,
      system: [{ cache_control: { type: 'ephemeral' } }],
    });
    expect(body.system[0].text).not.toContain('stored');
    expect(body.tools).toBeUndefined();
  });

  test('to an agent with tools adds those for stored results, lists its children and caches its history', async () => {
    edaha.script({ lead: 'ok' });
    await edaha.run('lead');
    const [{ body, tools }] = edaha.model.requests;
    expect(tools.toSorted()).toEqual(['Agent', 'Read', 'Return', 'Select', 'WebFetch']);
    expect(body.tools[0].description).toMatch(/^- scorer: .* output \{score: integer\}$/m);
    expect(body.tools[0].description).not.toContain('- chain');
    expect(body.cache_control).toEqual({ type: 'ephemeral' });
  });

  test("takes the call's model, then the file's, then the parent's", async () => {
    const start = (subagent_type, prompt, model) => call('Agent', { subagent_type, prompt, model });
    edaha.script({
      lead: turns([start('leaf', 'a'), start('scorer', 'b'), start('scorer', 'c', 'fable')], 'ok'),
      leaf: 'ok',
      scorer: { score: 1 },
    });
    await edaha.run('lead');
    const modelOf = (prompt) => edaha.model.requests.find((request) => request.prompt === prompt).model;
    expect(['a', 'b', 'c'].map(modelOf)).toEqual(['claude-opus-5-6', 'claude-haiku-5-5', 'claude-fable-5-2']);
    expect(edaha.model.requestsOf('scorer')[0].body.output_config).toMatchObject({
      effort: 'low',
      format: { type: 'json_schema' },
    });
  });
});

describe('a stop reason', () => {
  test('stop_sequence finishes', async () => {
    edaha.script({ leaf: reply('Enough', { stop: 'stop_sequence' }) });
    expect((await edaha.run('leaf')).report).toBe('Enough\n');
  });

  test('max_tokens tries again with more room, and runs none of the cut calls', async () => {
    edaha.script({ reader: inOrder(reply([call('WebFetch', { url: FEED })], { stop: 'max_tokens' }), 'Whole') });
    const { report, run } = await edaha.run('reader');
    expect(report).toBe('Whole\n');
    expect(edaha.model.requests.map(({ body }) => body.max_tokens)).toEqual([8000, 32_000]);
    expect(edaha.fetched).toEqual([]);
    expect(run.usage.calls).toBe(2);
  });

  test.each([
    ['max_tokens', /cut at 128000 tokens/],
    ['refusal', /refused/],
    ['model_context_window_exceeded', /context window is full/],
    ['schema_enforcement_failed', /output schema/],
  ])('%s, when it lasts, is never a success', async (stop, reason) => {
    edaha.script({ leaf: reply('Half an ans', { stop }) });
    const { run, report } = await edaha.run('leaf');
    expect(run).toMatchObject({ status: 'failed', reason: expect.stringMatching(reason) });
    expect(report).not.toContain('Half an ans');
  });

  test('an API error that will not pass fails the node at once, and not its siblings', async () => {
    edaha.script({
      lead: turns(
        ['a', 'b'].map((prompt) => call('Agent', { subagent_type: 'leaf', prompt })),
        'Done',
      ),
      leaf: ({ prompt }) => (prompt === 'a' ? httpError(400, { message: 'prompt is too long' }) : 'fine'),
    });
    const { run, report, nodesOf } = await edaha.run('lead');
    expect(nodesOf('leaf').map(({ status }) => status)).toEqual(['failed', 'done']);
    expect(run.status).toBe('partial');
    expect(report).toMatch(/Missing from this report[^]*leaf \(a\) failed.*prompt is too long/);
  });
});

describe('an answer', () => {
  test('that misses its output gets one repair turn', async () => {
    edaha.script({ scorer: turns({ score: 9 }, { score: 4 }) });
    const { run, report } = await edaha.run('scorer');
    expect(edaha.model.requests[1].latest).toMatch(/not accepted[^]*score/);
    expect(run.status).toBe('done');
    expect(report).toContain('"score": 4');
  });

  test('that misses its output twice fails', async () => {
    edaha.script({ scorer: { score: 9 } });
    const { run } = await edaha.run('scorer');
    expect(run).toMatchObject({ status: 'failed', usage: { calls: 2 } });
  });

  test('may cite links from its input, its fetches and its searches', async () => {
    edaha.web({ [FEED]: rss([{ title: 'One', link: 'https://example.com/one' }]) });
    const links = ['https://example.com/given', FEED, 'https://example.com/one', 'https://a.example/1'];
    edaha.script({
      reader: turns(
        [call('WebFetch', { url: FEED }), call('WebSearch', { query: 'one' })],
        `See ${links.join(' and ')}.`,
      ),
      'edaha:search': [search('one', [{ title: 'A', url: links[3] }]), 'Found.'],
    });
    const { run, report } = await edaha.run('reader', { prompt: `Start at ${links[0]}` });
    expect(report).not.toContain('unverified');
    expect(run.usage).toMatchObject({ calls: 3, searches: 1 });
  });

  test('that cites a link it never saw is asked to repair it, then marked, and its parent is told', async () => {
    edaha.web({ 'https://example.com/made-up': 404 });
    edaha.script({
      lead: turns(call('Agent', { subagent_type: 'reader', prompt: 'Look' }), call('Return', { value: 'r1' })),
      reader: turns(
        call('WebFetch', { url: 'https://example.com/made-up' }),
        'See https://example.com/made-up',
        'See https://example.com/made-up',
      ),
    });
    const { report, nodesOf } = await edaha.run('lead');
    expect(edaha.model.requestsOf('reader')[2].latest).toContain('https://example.com/made-up');
    expect(nodesOf('reader')[0].receipt).toMatchObject({
      calls: 1,
      failedCalls: 1,
      unverifiedLinks: ['https://example.com/made-up'],
    });
    expect(edaha.model.requestsOf('lead')[1].results[0].text).toContain('1 link unverified');
    expect(report).toContain('https://example.com/made-up (unverified)');
  });

  test('from a child that called no tool comes with a receipt that says so', async () => {
    edaha.script({
      lead: turns(call('Agent', { subagent_type: 'reader', prompt: 'Fetch' }), 'ok'),
      reader: 'I fetched all ten pages.',
    });
    await edaha.run('lead');
    expect(edaha.model.requestsOf('lead')[1].results[0].text).toMatch(/ten pages\.\nReceipt: no tool calls/);
  });

  test("is cleaned of the model's HTML and script links", async () => {
    edaha.script({ leaf: '**Bold** <img src=x onerror=alert(1)> [x](javascript:alert(1))' });
    const { report } = await edaha.run('leaf');
    expect(report).toContain('**Bold** &lt;img');
    expect(report).not.toContain('[x](javascript');
  });
});

test('a node is cut short at maxTurns, and its parent is told', async () => {
  edaha.web({ [FEED]: rss([{ title: 'One' }]) });
  edaha.script({
    lead: turns(call('Agent', { subagent_type: 'reader', prompt: 'Loop' }), 'ok'),
    reader: () => call('WebFetch', { url: FEED }),
  });
  const { run } = await edaha.run('lead');
  expect(edaha.model.requestsOf('reader')).toHaveLength(3);
  expect(edaha.model.requestsOf('lead')[1].results[0]).toMatchObject({
    isError: true,
    text: expect.stringContaining('cut short'),
  });
  expect(run.status).toBe('partial');
});

describe('a chain', () => {
  const deeper = call('Agent', { subagent_type: 'chain', prompt: 'Deeper' });

  test('reaches depth 5, where Agent is withheld and the record says so', async () => {
    edaha.script({ chain: ({ turn, tools }) => (turn === 1 && tools.includes('Agent') ? deeper : 'Up') });
    const { run } = await edaha.run('chain');
    expect(run.nodes.map(({ depth }) => depth)).toEqual([1, 2, 3, 4, 5]);
    expect(run.nodes[4].receipt.notes).toEqual([expect.stringContaining('depth limit')]);
    expect(edaha.model.requests[4].system).toContain('depth limit');
    expect(run.status).toBe('done');
  });

  test('that tries to go further is refused, and the run is partial', async () => {
    edaha.script({ chain: turns(deeper, 'Up') });
    const { run } = await edaha.run('chain');
    expect(run).toMatchObject({ nodeCount: 5, status: 'partial', reason: expect.stringContaining('depth limit of 5') });
  });
});
