/** Sets an object's alarm, unless it is already set to go off sooner. */
export async function wakeBy(storage: DurableObjectStorage, time = 0): Promise<void> {
  const at = Math.max(time, Date.now());
  if (at < ((await storage.getAlarm()) ?? Infinity)) await storage.setAlarm(at);
}
