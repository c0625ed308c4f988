// Checks on what a service sends.
import { createHmac } from 'node:crypto';
import { timingSafeEqual } from 'hono/utils/buffer';
import type * as z from 'zod';
import { describeIssues, Fault } from '../errors.ts';
import { parseJson } from '../json.ts';

const FRESH_MS = 5 * 60_000;
/** LINE and Telegram date an event by when it was written, and send it again under that date. */
const LATEST_RETRY_MS = 60 * 60_000;

export const hmacOf = (secret: string, ...parts: (string | Buffer)[]): Buffer =>
  parts.reduce((hmac, part) => hmac.update(part), createHmac('sha256', secret)).digest();

export const forged = () => new Fault('The signature does not match.', 'unauthorized');

export async function mustMatch(given: string | null, expected: string): Promise<void> {
  if (!(await timingSafeEqual(given ?? '', expected))) throw forged();
}

export function mustBeFresh(seconds: string): void {
  if (Math.abs(Date.now() - Number(seconds) * 1000) <= FRESH_MS) return;
  throw new Fault('The timestamp is missing, or over five minutes from now.', 'unauthorized');
}

export const isRecent = (ms: number) => Math.abs(Date.now() - ms) <= LATEST_RETRY_MS;

export function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value);
  if (!result.success) throw new Fault(describeIssues(result.error));
  return result.data;
}

export const jsonOf = (body: Buffer | string) => parseJson(body.toString());
