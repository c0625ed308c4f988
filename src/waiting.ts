export const pause = (milliseconds: number) => new Promise<void>((resume) => setTimeout(() => resume(), milliseconds));

/** The wait that a response's `Retry-After` asks for, in seconds or as a date; 0 if it asks for none. */
export function retryAfterMs(headers: Headers | undefined): number {
  const header = headers?.get('retry-after') ?? '';
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return wait > 0 ? wait : 0;
}

/** Rejects once `signal` aborts, whether or not `work` heeds it. */
export function until<Value>(signal: AbortSignal, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason as Error);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}
