import type { Env } from '../env.ts';
import { hasCode } from '../errors.ts';
import { runNamed } from './run.ts';

/** False for a run that has ended, was deleted or never started. */
export async function isGoing(env: Env, id: string): Promise<boolean> {
  try {
    return (await runNamed(env, id).summary()).endedAt === null;
  } catch (error) {
    if (hasCode(error, 'not_found')) return false;
    throw error;
  }
}
