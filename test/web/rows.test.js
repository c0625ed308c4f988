import { expect, test } from 'vitest';
import { criticalPath, grow, pathTo } from '../../src/client/tree.ts';
import { rowsOf } from '../../src/web/run/rows.ts';

const node = (id, parent, createdAt, endedAt, inputTokens = 1) => {
  return { id, parent, createdAt, endedAt, usage: { usd: 0, inputTokens, outputTokens: 1 } };
};

/** Two waves of children; `slow` has children of its own. */
const planted = () =>
  grow(new Map(), [
    node('root', null, 0, 20),
    node('quick', 'root', 1, 3),
    node('slow', 'root', 1, 9),
    node('first', 'slow', 2, 8),
    node('second', 'slow', 2, 4),
    node('last', 'root', 10, 19),
    node('early', 'root', 10, 12),
  ]);

const ids = (branches) => new Set([...branches].map(({ node }) => node.id));

test('the critical path takes the slowest child of each wave, at every level', () => {
  expect(ids(criticalPath(planted().get('root')))).toEqual(new Set(['first', 'last', 'root', 'slow']));
});

test('a child that is still going is on the critical path', () => {
  const tree = grow(planted(), [node('early', 'root', 10, null)]);
  expect(ids(criticalPath(tree.get('root')))).toEqual(new Set(['early', 'first', 'root', 'slow']));
});

test("a change in a node's tokens reaches those above it once", () => {
  const tree = grow(planted(), [node('first', 'slow', 2, 8, 101), node('first', 'slow', 2, 8, 101)]);
  expect(pathTo(tree.get('first')).map(({ tokens }) => tokens)).toEqual([114, 106, 102]);
});

test('rows keep the way to what is wanted, and stop at what is closed', () => {
  const tree = planted();
  const shown = (closed, wanted) =>
    rowsOf(tree.get('root'), new Set(closed.map((id) => tree.get(id))), ({ node }) => wanted.test(node.id))
      .map(({ branch, level }) => `${level}${branch.node.id}`)
      .join(' ');
  expect(shown([], /./)).toBe('0root 1quick 1slow 2first 2second 1last 1early');
  expect(shown([], /second/)).toBe('0root 1slow 2second');
  expect(shown(['slow'], /second|last/)).toBe('0root 1slow 1last');
  expect(shown([], /nothing/)).toBe('');
});
