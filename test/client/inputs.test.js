import { expect, test } from 'vitest';
import { readValue } from '../../src/client/inputs.ts';

test.each([
  ['tea, rice\n', ['tea', 'rice']],
  ['tea\r\n\r\nrice\r\n', ['tea', 'rice']],
  ['Portland, Maine\nPortland, Oregon', ['Portland, Maine', 'Portland, Oregon']],
])('the list %j', (text, items) => expect(readValue('topics', text, { type: 'array' })).toEqual(items));
