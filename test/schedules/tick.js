import { fireTrigger } from '../../src/local/clock.ts';

/** Fires the Worker's cron trigger, as if at this time. */
export const tick = (edaha, time) => fireTrigger(edaha.local().miniflare, Date.parse(time));

export async function scheduleOf(edaha, name) {
  const { agents, skills } = await edaha.get('/agents');
  return [...agents, ...skills].find((root) => root.name === name).schedule;
}
