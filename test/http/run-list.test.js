import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { httpError, useEdaha } from '../support/index.js';

const edaha = useEdaha({
  agents: { writer: { tools: [] }, editor: { tools: [] } },
  script: ({ prompt }) => (prompt.includes('break') ? httpError(400, { message: 'The quill snapped' }) : 'Fine.'),
});

const JAPANESE = '東京のニュースを三つ選んで、それぞれ百文字で要約してください';
const RUNS = [
  ['writer', JAPANESE],
  ['writer', 'Please break, ÉCOLE'],
  ['editor', 'Cut 100% of the école'],
  ['editor', 'break'],
];
const ids = [];
beforeAll(async () => {
  for (const [agent, prompt] of RUNS) ids.push((await edaha.run(agent, { prompt })).id);
});

const found = async (filter) => (await createClient(edaha.local()).runs(filter)).map(({ id }) => ids.indexOf(id));

test.for([
  [{ status: 'failed' }, [3, 1]],
  [{ status: 'failed', agent: 'writer' }, [1]],
  [{ status: 'cancelled' }, []],
  [{ status: '', agent: '', q: ' ' }, [3, 2, 1, 0]],
  [{ q: JAPANESE }, [0]],
  [{ q: '要約　ﾆｭｰｽ' }, [0]],
  [{ q: 'École' }, [2, 1]],
  [{ q: 'ｅｄｉｔｏｒ quill' }, [3]],
  [{ q: 'école', status: 'done' }, [2]],
  [{ q: '%' }, [2]],
  [{ q: 'c_t' }, []],
  [{ q: `"' OR 1` }, []],
  [{ q: '京 '.repeat(200) }, [0]],
])('the list of runs keeps to filter %#', async ([filter, expected]) => {
  expect(await found(filter)).toEqual(expected);
});

test('a run is found by a part of its id, and a search goes on from its cursor', async () => {
  expect(await found({ q: ids[2].slice(0, 10) })).toEqual([2]);
  const first = await edaha.get('/runs?q=break&limit=1');
  const second = await edaha.get(`/runs?q=break&limit=1&cursor=${first.cursor}`);
  expect([first, second]).toMatchObject([{ runs: [{ id: ids[3] }] }, { runs: [{ id: ids[1] }], cursor: null }]);
});

test('an unknown state is refused, with those that there are', async () => {
  const response = await edaha.request('GET', '/runs?status=broken');
  expect(response.status).toBe(400);
  expect((await response.json()).error.message).toMatch(/status.*failed/);
});
