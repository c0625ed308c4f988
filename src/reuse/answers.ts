// The answers that `cache` keeps in R2. Trouble here costs a model call, and never a node.
import * as z from 'zod';
import { messageOf } from '../errors.ts';

const PREFIX = 'answers/';
const PATIENCE_MS = 5000;

const Answer = z.object({ text: z.string(), tokens: z.number() });
type Answer = z.infer<typeof Answer>;

async function atBest<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined> {
  const { promise: tooLate, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new Error('R2 did not answer in time')), PATIENCE_MS);
  try {
    return await Promise.race([work(), tooLate]);
  } catch (error) {
    console.warn(`A cached answer was not ${what}: ${messageOf(error)}`);
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** Goes by the lifetime that the file gives today, so that shortening it takes effect at once. */
export const loadAnswer = (bucket: R2Bucket, key: string, seconds: number) =>
  atBest('read', async () => {
    const object = await bucket.get(PREFIX + key);
    const answer = object && Answer.parse(await object.json());
    return answer && Date.now() - object.uploaded.getTime() < seconds * 1000 ? answer : undefined;
  });

export async function saveAnswer(bucket: R2Bucket, key: string, seconds: number, answer: Answer): Promise<void> {
  const customMetadata = { expires: String(Date.now() + seconds * 1000) };
  await atBest('saved', () => bucket.put(PREFIX + key, JSON.stringify(answer), { customMetadata }));
}

const HOUR = 3_600_000;

/** On the hour, deletes the expired answers among one sixteenth of the keys. */
export async function sweepAnswers(bucket: R2Bucket, now: number): Promise<void> {
  if (new Date(now).getUTCMinutes() !== 0) return;
  const prefix = PREFIX + (Math.floor(now / HOUR) % 16).toString(16);
  let cursor: string | undefined;
  do {
    const page = await bucket.list({ prefix, cursor, include: ['customMetadata'] });
    const expired = page.objects.filter(({ customMetadata }) => Number(customMetadata?.expires) <= now);
    if (expired.length) await bucket.delete(expired.map(({ key }) => key));
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
}
