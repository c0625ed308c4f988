import { expect, test } from 'vitest';
import { secondsOf } from '../../src/values/duration.ts';
import { select } from '../../src/values/select.ts';

const now = Date.parse('2027-01-10T00:00:00Z');
const first = [
  {
    id: 0,
    title: 'ＴＥＡ prices',
    link: 'https://a.example/1?utm_source=x',
    published: '2027-01-08T00:00:00Z',
    by: { score: 10 },
  },
  {
    id: 1,
    title: 'Rain',
    description: 'on tea fields',
    link: 'https://a.example/2',
    published: null,
    tags: ['x', 'y'],
  },
  { id: 2, title: 'Coal', link: null, published: '2027-01-01T00:00:00Z', by: { score: 9 } },
];
const second = [
  { id: 3, title: 'Teapots', link: 'https://a.example/1', published: '2027-01-09T00:00:00Z', by: { score: 2 } },
  { id: 4, title: 'Oil', link: null, published: '2027-01-02T00:00:00Z' },
];
const ids = async (options, dropSeen) =>
  (await select([first, null, second], options, { now, dropSeen })).map((item) => item.id);

test.each([
  [{ match: [] }, [0, 1, 2, 3, 4]],
  [{ match: ['tea', 'OIL'] }, [0, 1, 3, 4]],
  [{ where: { title: ['Rain', 'Oil'] } }, [1, 4]],
  [{ where: { 'by.score': { gte: '9', lt: 10 } } }, [2]],
  [{ where: { tags: 'y' } }, [1]],
  [{ where: { link: { ne: null }, title: { contains: 'tea' }, error: null } }, [0, 3]],
  [{ since: '3d' }, [0, 1, 3]],
  [{ match: ['coal', 'oil'], limit_each: 1 }, [2, 4]],
  [{ match: ['tea'], pick: [2, 0] }, [3, 0]],
  [{ unique: 'link' }, [0, 1, 2, 4]],
  [{ sort: '-published' }, [3, 0, 4, 2, 1]],
  [{ sort: 'by.score', limit: 4 }, [3, 2, 0, 1]],
  [{ limit: 0 }, []],
])('%j', async (options, expected) => {
  expect(await ids(options)).toEqual(expected);
});

test('unseen comes after unique and before limit', async () => {
  const dropFirst = async (items) => items.slice(1);
  expect(await ids({ unique: 'link', unseen: true, sort: '-published', limit: 2 }, dropFirst)).toEqual([4, 2]);
  expect(await ids({ limit: 1 }, dropFirst)).toEqual([0]);
});

test.each([
  [{ sort: '-date' }, /sort: no item has the field "date". Fields: id, title/],
  [{ unique: 'url' }, /unique: no item/],
  [{ where: { score: 1 } }, /where: no item/],
  [{ where: { id: { above: 1 } } }, /unknown comparison "above"/],
  [{ pick: [5] }, /no position 5 among 5/],
  [{ limit: -1 }, /whole number/],
  [{ since: 'yesterday' }, /not a duration/],
])('refuses %j', async (options, message) => {
  await expect(ids(options)).rejects.toThrow(message);
});

test('an empty list, or one whose items failed, has no wrong fields', async () => {
  expect(await select([[], [{ error: 'down' }]], { where: { ok: true }, sort: 'score' }, { now })).toEqual([]);
});

test('refuses what is no list', async () => {
  await expect(select(['page'], {}, { now })).rejects.toThrow(/is text, not a list/);
});

test('durations', () => {
  expect(['30s', '2m', '1.5h', '3d', '1w'].map(secondsOf)).toEqual([30, 120, 5400, 259_200, 604_800]);
});
