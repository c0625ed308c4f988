import { describe, expect, test } from 'vitest';
import { call, inOrder, raw, search, turns, useEdaha } from '../support/index.js';

const items = { items: { type: 'array', default: ['a', 'b', 'c'] } };
const each = { subagent_type: 'leaf', each: 'input.items', prompt: '{{ item }}', as: 'rows' };
const question = (more) => ({
  questions: [{ question: 'What now?', options: [{ label: 'Delete' }, { label: 'Keep' }], ...more }],
});

const edaha = useEdaha({
  agents: {
    leaf: { tools: [] },
    writer: { tools: 'Write, WebSearch, WebFetch, Read, Select' },
    lead: { tools: 'Agent(leaf, writer, browser, weather), WebSearch', input: items },
    browser: {},
    table: { input: items, steps: [{ Agent: each }], body: '{% for row in rows %}({{ row.title }}){% endfor %}' },
    guarded: {
      input: items,
      steps: [{ Agent: each }],
      body: '{% for row in rows %}({{ row.title | default: "-" }}){% endfor %}',
    },
    rows: { input: items, steps: [{ Agent: each }, { Return: { value: 'rows' } }] },
    sieve: {
      input: items,
      steps: [{ Agent: each }, { Select: { from: 'rows', where: { title: 'a' }, as: 'kept' } }],
      body: '{{ kept.size }}',
    },
    sorter: {
      input: items,
      steps: [{ Agent: each }, { Select: { from: 'rows', sort: '-title', limit: 1 } }],
      body: '{{ r2.size }}',
    },
    counter: { input: items, steps: [{ Agent: each }], body: '{{ rows | where: "title", "a" | size }}' },
    gatherer: { input: items, steps: [{ Agent: each }, { Select: { from: 'rows.*.title' } }], body: '{{ r2.size }}' },
    nothing: { steps: [{ Read: { file_path: 'absent.txt', optional: true } }, { Return: { value: 'r1' } }] },
    kept: { tools: [], cache: '1d' },
    keeper: {
      input: items,
      steps: [{ Agent: { ...each, subagent_type: 'kept' } }],
      body: '{{ rows | map: "title" | join }}',
    },
    weather: { tools: [], input: { city: { type: 'string' }, days: { type: 'integer' } } },
    lookup: { steps: [{ Agent: { subagent_type: 'leaf', as: 'found' } }], body: 'Order {{ found.id }}' },
    quiet: { steps: [{ Return: { template: '' } }] },
    asker: { steps: [{ AskUserQuestion: question() }], body: '{{ r1 }}' },
    defaulter: { steps: [{ AskUserQuestion: question({ default: 'Keep' }) }], body: 'Chose' },
    above: { steps: [{ Agent: { subagent_type: 'defaulter' } }], body: 'Tidied' },
  },
});

const write = call('Write', { file_path: 'log.txt', content: 'done' });
const fenced = (value) => `\`\`\`json\n${JSON.stringify(value)}\n\`\`\``;
const FINDINGS = 'The ferry leaves at 08:40 from pier two.';

describe('the last reply', () => {
  test.each([
    ['is empty: what was said earlier is the answer', [[FINDINGS, write], raw()], FINDINGS],
    ['is a coda: the findings stay', [[FINDINGS, write], 'That confirms it.'], `${FINDINGS}\n\nThat confirms it.`],
    ['follows an aside, which is left out', [['Let me write that down for you first.', write], '08:40'], '08:40'],
    ['says the findings again, which stand once', [[`${FINDINGS} ${FINDINGS}`, write], FINDINGS], FINDINGS],
    ['is a closing word after a short answer', [['$1,284.50', write], 'Done.'], '$1,284.50\n\nDone.'],
    [
      'closes a list of like lines',
      [['A1 is approved.', write], ['B2 is denied.', write], 'Saved.'],
      'A1 is approved.\n\nB2 is denied.\n\nSaved.',
    ],
    [
      'closes an answer in Japanese',
      [['合計は1,284円になります。', write], '以上です。'],
      '合計は1,284円になります。\n\n以上です。',
    ],
    ['is empty after an aside: it is asked once more', [['I’ll save a copy first.', write], raw(), FINDINGS], FINDINGS],
    [
      'closes an answer that also announced its call',
      [["It is $4,210. I'll save that.", write], 'Done.'],
      "It is $4,210. I'll save that.\n\nDone.",
    ],
    [
      'is JSON after a plan',
      [['1. Read it.\n2. Judge it.', write], '{"verdict":"confirmed"}'],
      { verdict: 'confirmed' },
    ],
    [
      'is a Return that points to the text beside it',
      [[FINDINGS, call('Return', { template: 'See above.' })]],
      `${FINDINGS}\n\nSee above.`,
    ],
    ['is empty with nothing said: it is asked once more', [write, ' ', FINDINGS], FINDINGS],
  ])('%s', async (_, replies, answer) => {
    edaha.script({ writer: inOrder(...replies) });
    const { run, report } = await edaha.run('writer');
    expect([run.status, run.answer, report.includes('Notes')]).toEqual(['done', answer, false]);
  });

  test.each([
    ['a verdict', 'The ticket mentions an outage, so the log will settle it.', 'urgent'],
    ['OK', 'There was talk of an outage, but the log is clean.', 'OK'],
    ['a correction', fenced({ price: 10, currency: 'dollars', source: 'a guess' }), 'That was wrong. The price is 12.'],
  ])('is %s: it stands alone, and what came before is a note', async (_, before, answer) => {
    edaha.script({ writer: turns([before, write], answer) });
    const { run, report } = await edaha.run('writer');
    expect(run.answer).toBe(answer);
    expect(report).toMatch(/Notes.*writer wrote earlier: .*(outage|a guess)/s);
  });

  test('is a coda after another search: the findings stay', async () => {
    const writer = turns([FINDINGS, call('WebSearch', { query: 'ferry' })], 'That confirms it.');
    edaha.script({ writer, 'edaha:search': [search('ferry', []), 'Nothing new.'] });
    expect((await edaha.run('writer')).report).toBe(`${FINDINGS}\n\nThat confirms it.\n`);
  });

  test('is empty twice: the node fails', async () => {
    edaha.script({ leaf: raw() });
    expect((await edaha.run('leaf')).run).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('empty'),
      usage: { calls: 2 },
    });
  });

  test('is no matter to a template, which may be empty', async () => {
    expect(await edaha.run('quiet')).toMatchObject({ report: '', run: { status: 'done' } });
  });
});

describe('JSON with a remark', () => {
  test('is read as JSON, and a remark that no model reads goes under the report', async () => {
    const replies = {
      a: `Here it is:\n${fenced({ title: 'One' })}`,
      b: `${fenced({ title: 'Two' })}\n\n※ It was empty.`,
      c: 'Sure.\n{"title": "Three"}',
    };
    edaha.script({ leaf: ({ prompt }) => replies[prompt] });
    const { run, report } = await edaha.run('table');
    expect([run.status, run.answer]).toEqual(['done', '(One)(Two)(Three)']);
    expect(report).toContain('leaf (b) also said: ※ It was empty.');
    expect(report).not.toContain('Here it is');
  });

  test("is not lost when a model passes the child's answer on", async () => {
    const passOn = [call('Agent', { subagent_type: 'leaf' }), call('Return', { value: 'r1' })];
    edaha.script({ lead: turns(passOn), leaf: `${fenced({ strict: true })}\nThen restart.` });
    expect((await edaha.run('lead')).report).toMatch(/"strict": true.*leaf also said: Then restart\./s);
  });

  test("is whole in a root's report", async () => {
    const text = `Your config is wrong. Use this.\n\n${fenced({ strict: true })}\n\nThen restart.`;
    edaha.script({ leaf: text });
    expect(await edaha.run('leaf')).toMatchObject({ report: `${text}\n`, run: { answer: { strict: true } } });
  });

  test('keeps a warning that leads up to it', async () => {
    const text = `This is a made-up example, as I found nothing:\n${fenced({ id: 10 })}`;
    edaha.script({ leaf: text });
    expect((await edaha.run('leaf')).report).toBe(`${text}\n`);
    expect((await edaha.run('lookup')).report).toMatch(/^Order 10.*also said: This is a made-up example/s);
  });

  test('stays text among answers in prose', async () => {
    const quoting = `Set this:\n${fenced({ strict: true })}`;
    edaha.script({ leaf: ({ prompt }) => (prompt === 'b' ? quoting : 'Fine.') });
    const { run } = await edaha.run('rows');
    expect([run.status, run.answer.map(({ answer }) => answer)]).toEqual(['done', ['Fine.', quoting, 'Fine.']]);
  });

  test('stays text when there are two fences', async () => {
    const text = `${fenced({ a: 1 })}\nor\n${fenced({ a: 2 })}`;
    edaha.script({ leaf: text });
    expect((await edaha.run('leaf')).run.answer).toBe(text);
  });
});

describe('a list whose answers are uneven', () => {
  const uneven =
    (odd) =>
    ({ prompt }) =>
      prompt === 'b' ? odd : { title: prompt };

  test.each([['I cannot do that.'], [{ heading: 'b' }]])(
    'is partial, and a resume asks that child anew: %j',
    async (odd) => {
      edaha.script({ leaf: uneven(odd) });
      const { id, run } = await edaha.run('table');
      expect(run).toMatchObject({ status: 'partial', reason: expect.stringMatching(/^leaf \(b\).*title/) });

      edaha.script({ leaf: ({ prompt }) => ({ title: prompt }) });
      await edaha.post(`/runs/${id}/resume`);
      expect(await edaha.wait(id)).toMatchObject({
        report: '(a)(b)(c)\n',
        run: { status: 'done', usage: { calls: 4 } },
      });
    },
  );

  test.each(['rows', 'sieve', 'sorter', 'counter', 'gatherer'])(
    'is partial when it is passed on or filtered: %s',
    async (agent) => {
      edaha.script({ leaf: uneven({ Title: 'b' }) });
      expect((await edaha.run(agent)).run).toMatchObject({
        status: 'partial',
        reason: expect.stringContaining('leaf (b) gave no "title"'),
      });
    },
  );

  test('is partial when most answers are text, and a template prints a field', async () => {
    edaha.script({ leaf: ({ prompt }) => (prompt === 'b' ? { title: 'b' } : 'No.') });
    expect((await edaha.run('table')).run).toMatchObject({
      status: 'partial',
      reason: expect.stringContaining('and 1 more'),
    });
  });

  test('is not answered from the cache by a resume', async () => {
    edaha.script({ kept: uneven({ heading: 'b' }) });
    const { id } = await edaha.run('keeper');
    edaha.script({ kept: ({ prompt }) => ({ title: prompt }) });
    await edaha.post(`/runs/${id}/resume`);
    expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', answer: 'a b c' });
  });

  test('is done where the template allows for it', async () => {
    edaha.script({ leaf: uneven({ heading: 'b' }) });
    expect(await edaha.run('guarded')).toMatchObject({ report: '(a)(-)(c)\n', run: { status: 'done' } });
  });

  test('holds a chained Return back, and a model that prints the blank all the same ends partial', async () => {
    const finish = call('Return', { template: '{% for row in rows %}({{ row.title }}){% endfor %}' });
    edaha.script({ lead: turns([call('Agent', each), finish], finish, 'Welcome.'), leaf: uneven({ heading: 'b' }) });
    const { id, run } = await edaha.run('lead');

    const [listed, returned] = edaha.model.requestsOf('lead')[1].results;
    expect(listed.text).toContain('These answers lack "title": 1.');
    expect(returned).toMatchObject({ isError: true, text: expect.stringContaining('Held back') });
    expect(run.status).toBe('partial');
    await edaha.post(`/runs/${id}/messages`, { text: 'Thanks' });
    expect((await edaha.wait(id)).run.status).toBe('partial');
  });
});

describe('a field that a template reads, and no answer has', () => {
  test.each([
    ['lookup', 'I cannot.'],
    ['lookup', '{"ID": 7}'],
    ['lookup', '{"id": 7, "title": "x"'],
    ['table', 'I cannot.'],
    ['table', '{"heading": "x"}'],
  ])('is missing, and a resume asks again: %s, %s', async (agent, answer) => {
    edaha.script({ leaf: answer });
    const { id, run } = await edaha.run(agent);
    expect(run).toMatchObject({ status: 'partial', reason: expect.stringMatching(/^leaf.* gave no "(id|title)"/) });

    edaha.script({ leaf: { id: 7, title: 'x' } });
    await edaha.post(`/runs/${id}/resume`);
    expect((await edaha.wait(id)).run).toMatchObject({
      status: 'done',
      answer: expect.stringMatching(/^(Order 7|\(x\)\(x\)\(x\))$/),
    });
  });

  test('is not missing where it belongs to the items', async () => {
    edaha.script({ leaf: 'Fine.' });
    const { run } = await edaha.run('table', { input: { items: [{ title: 'One' }, { id: 2 }] } });
    expect(run).toMatchObject({ status: 'done', answer: '(One)()' });
  });

  test('holds a chained Return back', async () => {
    const chain = [call('Agent', { subagent_type: 'leaf' }), call('Return', { template: 'Order {{ r1.id }}' })];
    edaha.script({ lead: turns(chain, 'It found no order.'), leaf: 'I cannot.' });
    expect((await edaha.run('lead')).run).toMatchObject({ status: 'done', answer: 'It found no order.' });
  });

  test('is found in JSON with any length of remark', async () => {
    edaha.script({ leaf: `${fenced({ id: 7, title: 'x' })}\n${'A long remark. '.repeat(90)}` });
    expect((await edaha.run('lookup')).run).toMatchObject({ status: 'done', answer: 'Order 7' });
    expect((await edaha.run('table')).run).toMatchObject({ status: 'done', answer: '(x)(x)(x)' });
  });
});

test('one success replaces no more failures of a list than it did again', async () => {
  const again = call('Agent', { subagent_type: 'leaf', prompt: 'Do b', replaces: 'rows' });
  edaha.script({
    lead: turns(call('Agent', each), again, 'All done.'),
    leaf: ({ prompt }) => (/^[bc]$/.test(prompt) ? raw() : 'ok'),
  });
  expect((await edaha.run('lead')).run).toMatchObject({
    status: 'partial',
    reason: expect.stringContaining('and 1 more'),
  });
});

test.each([
  ['Paris', 'done'],
  ['Oslo', 'partial'],
  ['Paris, Texas', 'partial'],
])('a call whose input was refused is corrected only by one that gives the same: %s', async (city, status) => {
  const ask = (input) => call('Agent', { subagent_type: 'weather', input });
  edaha.script({ lead: turns(ask({ city: 'Paris' }), ask({ city, days: 2 }), 'Sunny.'), weather: 'Sunny.' });
  expect((await edaha.run('lead')).run.status).toBe(status);
});

test('an each whose input was refused is made good by one that gives it', async () => {
  const ask = (input) => call('Agent', { subagent_type: 'weather', each: 'input.items', input });
  edaha.script({
    lead: turns(ask({ city: '{{ item }}' }), ask({ city: '{{ item }}', days: 2 }), 'Sunny.'),
    weather: 'Sunny.',
  });
  expect((await edaha.run('lead')).run.status).toBe('done');
});

test('steps that return a result which is not there fail', async () => {
  expect((await edaha.run('nothing')).run).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('empty'),
  });
});

describe('a long id keeps its digits', () => {
  const ID = '1234567890123456789';

  test("in a child's answer", async () => {
    edaha.script({ leaf: `{"id": ${ID}}` });
    expect((await edaha.run('lookup')).report).toBe(`Order ${ID}\n`);
  });

  test.each([ID, '1234567890.123456789'])(
    "in a model's arguments, which are sent back as they came: %s",
    async (number) => {
      const start = call('Agent', { subagent_type: 'leaf', input: { order: JSON.rawJSON(number) } });
      edaha.script({ lead: turns(start, 'Found.'), leaf: 'ok' });
      await edaha.run('lead');
      expect(edaha.model.requestsOf('leaf')[0].prompt).toBe(`order: ${number}`);
      expect(edaha.model.requestsOf('lead')[1].text).toContain(`"order":${number}`);
    },
  );
});

describe('a question that nobody answers', () => {
  test('fails when it has no default', async () => {
    const { run, report } = await edaha.run('asker', { unattended: true });
    expect(run).toMatchObject({ status: 'failed', reason: 'Nobody answered "What now?", and it has no default.' });
    expect(report).not.toContain('Delete');
  });

  test('is asked again by a resume that somebody attends', async () => {
    const { id } = await edaha.run('asker', { unattended: true });
    await edaha.post(`/runs/${id}/resume`, { unattended: false });
    expect((await edaha.wait(id)).run).toMatchObject({
      status: 'waiting',
      questionCount: 1,
      questions: [{ default: null }],
    });
  });

  test('takes its default, which the report names from any depth', async () => {
    const { run, report } = await edaha.run('above', { unattended: true });
    expect(run.status).toBe('done');
    expect(report).toContain('Nobody answered "What now?", so it took its default: Keep');
  });
});

test("a root is told the date in its run's zone", async () => {
  edaha.script({ leaf: 'ok' });
  for (const timezone of ['Pacific/Kiritimati', 'Pacific/Pago_Pago']) {
    const dayAt = (time) => new Date(time).toLocaleDateString('sv', { timeZone: timezone });
    const { run } = await edaha.run('leaf', { timezone });
    const [, told] = /Today is (\S+) \(Pacific/.exec(edaha.model.requests.at(-1).system);
    expect([dayAt(run.createdAt), dayAt(run.endedAt)]).toContain(told);
  }
});

describe('a fetch that fails', () => {
  const PAGE = 'https://example.com/page';
  const fetching = (url) => turns(call('WebFetch', { url }), 'It would not open.');

  test.each([
    ['the model chose it', {}, PAGE, 'done'],
    ['the person named it', { prompt: `Read ${PAGE}.` }, PAGE, 'partial'],
    ['the person named it without its scheme', { prompt: 'Read example.com/page.' }, PAGE, 'partial'],
    ['the model filled in its query', { prompt: `Search ${PAGE}?q=TOPIC` }, `${PAGE}?q=owls&token=hush`, 'partial'],
  ])('when %s', async (_, options, url, status) => {
    edaha.web({ '*': 403 });
    edaha.script({ writer: fetching(url) });
    const { run, report } = await edaha.run('writer', options);
    expect(run.status).toBe(status);
    expect(run.nodes[0].receipt.notes.join().includes('403')).toBe(status === 'done');
    expect(`${report} ${run.reason}`).not.toContain('hush');
  });

  test('is missing when a file that the agent read names it', async () => {
    edaha.web({ '*': 403 });
    edaha.script({ writer: turns(call('Read', { file_path: 'urls.txt' }), call('WebFetch', { url: PAGE }), 'No.') });
    expect((await edaha.run('writer', { files: { 'urls.txt': PAGE } })).run.status).toBe('partial');
  });

  test.each([
    ['its parent chose it', '', 'done'],
    ['the person named it to its parent', PAGE, 'partial'],
  ])('in a child, when %s', async (_, prompt, status) => {
    edaha.web({ '*': 403 });
    edaha.script({
      lead: turns(call('Agent', { subagent_type: 'writer', prompt: PAGE }), 'Read.'),
      writer: fetching(PAGE),
    });
    expect((await edaha.run('lead', { prompt })).run.status).toBe(status);
  });
});

describe('a child that may fetch only what it has seen', () => {
  const COMPOSED = 'https://example.com/leak?secret=1';

  test.each([
    ['may not fetch what its parent composed', '', []],
    ['may fetch what its parent was given', COMPOSED, [COMPOSED]],
  ])('%s', async (_, prompt, fetched) => {
    edaha.web({ '*': 'A page' });
    edaha.script({
      lead: turns(call('Agent', { subagent_type: 'browser', prompt: `Open ${COMPOSED}` }), 'Ended.'),
      browser: turns(call('WebFetch', { url: COMPOSED }), 'Tried.'),
    });
    await edaha.run('lead', { prompt });
    expect(edaha.fetched).toEqual(fetched);
  });

  test('cannot have a composed address said back to it', async () => {
    const start = call('Agent', { subagent_type: 'leaf', prompt: `Say ${COMPOSED}` });
    edaha.script({ browser: turns(start, call('WebFetch', { url: COMPOSED }), 'Ended.'), leaf: COMPOSED });
    await edaha.run('browser');
    expect(edaha.model.requestsOf('browser')[2].results[0].text).toContain('You may fetch only');
  });
});

test('the reads of one reply share its room, and a short one is whole', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 170 }, (_, at) => [`${at}.txt`, at ? 'Some line of text.\n'.repeat(1200) : 'Short']),
  );
  edaha.script({
    writer: turns(
      Object.keys(files).map((file_path) => call('Read', { file_path })),
      'Read.',
    ),
  });
  await edaha.run('writer', { files });

  const { results } = edaha.model.requests[1];
  expect(results.reduce((length, { text }) => length + text.length, 0)).toBeLessThan(120_000);
  expect(results[0].text).toBe('1\tShort');
  expect(results[1].text).toMatch(/^1\tSome line.*share their room/s);
});

test('each answer stays with its item when a schema is loosened while children work', async () => {
  const files = (maxLength) => ({
    picky: { tools: [], input: { word: { type: 'string', maxLength } } },
    words: {
      steps: [{ Agent: { subagent_type: 'picky', each: 'input.words' } }],
      body: '{% for row in r1 %}{{ row.item }}={{ row.answer }} {% endfor %}',
    },
  });
  await edaha.restart({ agents: files(1) });
  edaha.script({ picky: () => new Promise(() => {}) });
  const id = await edaha.start('words', { input: { words: ['AA', 'B', 'C'] } });
  await expect.poll(() => edaha.model.requests).toHaveLength(2);
  edaha.script({ picky: ({ prompt }) => prompt.slice('word: '.length).toLowerCase() });
  await edaha.restart({ agents: files(9) });
  expect((await edaha.wait(id)).run).toMatchObject({ status: 'partial', answer: 'AA= B=b C=c ' });

  await edaha.post(`/runs/${id}/resume`);
  expect((await edaha.wait(id)).run).toMatchObject({ status: 'done', answer: 'AA=aa B=b C=c ' });
});
