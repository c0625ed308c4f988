import { expect, test } from 'vitest';
import { readDocument } from '../../src/fetch/read.ts';

test('a long id in JSON keeps its digits', async () => {
  const bytes = Buffer.from('{"id": 1234567890123456789, "count": 1234567890123456, "mass": 6e24}');
  const { value } = await readDocument({ url: 'https://heron.example/', contentType: 'application/json', bytes });
  expect(value).toEqual({ id: '1234567890123456789', count: 1234567890123456, mass: 6e24 });
});
