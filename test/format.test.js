import { expect, test } from 'vitest';
import { dollars } from '../src/format.ts';

test('a cost never reads as nothing, unless it is', () => {
  expect([0, 0.00002, 0.0001, 0.044, 12.5].map(dollars)).toEqual([
    '$0.0000',
    '<$0.0001',
    '$0.0001',
    '$0.0440',
    '$12.50',
  ]);
});
