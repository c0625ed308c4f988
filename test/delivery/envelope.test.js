import { expect, test } from 'vitest';
import { afterSending, afterSetback } from '../../src/delivery/envelope.ts';

const FRESH = { parts: ['one', 'two'], status: 'pending', tries: 0, threads: [] };
const OUTAGE = { message: 'Slack answered 503.', isFinal: false, afterMs: 0 };

test('an outage that lasts is given up after 12 tries and 34 minutes', () => {
  let envelope = { ...FRESH, dueAt: 0 };
  while (envelope.status === 'pending') envelope = afterSetback(envelope, OUTAGE, envelope.dueAt);
  expect(envelope).toMatchObject({ status: 'failed', error: 'Slack answered 503. (12 tries)', parts: [] });
  expect(Math.floor(envelope.dueAt / 60_000)).toBe(34);
});

test('a part that goes through gives the next its own tries', () => {
  const next = afterSending({ ...FRESH, tries: 11 }, []);
  expect(afterSetback(next, OUTAGE, 0)).toMatchObject({ status: 'pending', parts: ['two'], dueAt: 1000 });
});

test('retry-after is obeyed for an hour at most', () => {
  expect(afterSetback(FRESH, { ...OUTAGE, afterMs: 1e12 }, 0).dueAt).toBe(3_600_000);
});
