import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { describeRun, drawTree } from '../../src/cli/live/frame.ts';
import { grow } from '../../src/client/tree.ts';

const node = (id, parent, fields) => ({
  id: String(id),
  parent: parent === null ? null : String(parent),
  agent: 'worker',
  label: '',
  model: 'claude-haiku-5-5',
  status: 'done',
  error: null,
  usage: { usd: 0.001 },
  retries: [],
  startedAt: 0,
  endedAt: 1500,
  idleMs: 0,
  ...fields,
});

const draw = (nodes, screen) => drawTree(grow(new Map(), nodes), { width: 100, height: 20, now: 2000, ...screen });

test('rows give state, model, descendants, time and cost, in columns that hold with wide text', () => {
  expect(
    draw([
      node(0, null, { agent: 'digest', model: null, status: 'waiting', endedAt: null }),
      node(1, 0, { label: '円相場' }),
      node(2, 1, { status: 'failed', error: 'No.' }),
      node(3, 0, { status: 'queued', startedAt: null, usage: { usd: 0 } }),
    ]),
  ).toEqual([
    'waiting    digest            steps      +3  2.0s  $0.0030',
    'done       ├ worker: 円相場  haiku-5-5  +1  1.5s  $0.0020',
    'failed     │ └ worker: No.   haiku-5-5      1.5s  $0.0010',
    'queued     └ worker          haiku-5-5            $0.0000',
  ]);
});

test('the pause before a resume is no part of a time', () => {
  const resumed = { endedAt: 241_000, idleMs: 240_000 };
  expect(draw([node(0, null, resumed)])[0]).toContain(' 1.0s ');
  const run = { status: 'done', nodeCount: 1, usage: { calls: 1, usd: 0 }, createdAt: 0, ...resumed };
  expect(describeRun(run, 300_000)).toContain(' 1.0s,');
});

test('a changed node is counted once', () => {
  const tree = grow(new Map(), [node(0, null), node(1, 0), node(2, 1)]);
  grow(tree, [node(2, 1, { usage: { usd: 0.5 } })]);
  expect(tree.get('0')).toMatchObject({ descendants: 2, usd: expect.closeTo(0.502) });
});

test('of 10,000 nodes, those at work or failed get the rows and the rest are counted', () => {
  const special = { 7000: { status: 'running', label: 'busy' }, 9000: { status: 'failed', error: 'broke' } };
  const lines = draw([node(0, null), ...Array.from({ length: 10_000 }, (_, n) => node(n + 1, 0, special[n]))]);
  expect(lines).toHaveLength(20);
  expect(lines[0]).toContain('+10000');
  expect(lines.join('\n')).toMatch(/busy.*broke.*9982 more: 9982 done/s);
});

test('any tree with any text stays within any screen, free of control characters', async () => {
  const text = fc.string({
    unit: fc.constantFrom('a', '日', '👍', '\r\n', '\t', '\x07', '\x9b', '\u202e', '\x1b[2J', '\x1b]0;x\x07'),
    size: 'medium',
  });
  const nodes = fc.array(fc.tuple(fc.nat(), text), { size: 'medium' });
  await fc.assert(
    fc.property(nodes, fc.integer({ min: 1, max: 120 }), fc.integer({ min: 1, max: 40 }), (picks, width, height) => {
      const others = picks.map(([pick, label], n) => node(n + 1, pick % (n + 1), { label }));
      const lines = draw([node(0, null), ...others], { width, height });
      expect(lines.length).toBeLessThanOrEqual(height);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
      expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u);
    }),
    { seed: 1, numRuns: 100 },
  );
});
