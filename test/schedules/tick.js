/** Fires the Worker's cron trigger, as if at this time. */
export async function tick(edaha, time) {
  const worker = await edaha.local().miniflare.getWorker();
  const { outcome } = await worker.scheduled({ scheduledTime: new Date(time) });
  if (outcome !== 'ok') throw new Error(`The cron trigger ended with: ${outcome}`);
}

export async function scheduleOf(edaha, name) {
  const { agents, skills } = await edaha.get('/agents');
  return [...agents, ...skills].find((root) => root.name === name).schedule;
}
