import { signal, useSignal } from '@preact/signals';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Client } from '../client/index.ts';
import { hasCode } from '../errors.ts';
import { pause } from '../waiting.ts';
import { api, explain } from './session.ts';

/** A hidden tab asks for nothing, as a browser has only six connections to a local server. */
export const visible = signal(!document.hidden);
document.addEventListener('visibilitychange', () => (visible.value = !document.hidden));

export interface Loaded<Value> {
  value?: Value;
  error?: string;
  retry: () => void;
}

const RETRY_MS = 2000;
/** Long enough for an error to be read before it goes. */
const RECHECK_MS = 5000;

/**
 * Loads when `inputs` change, and again `every` so many milliseconds, or until a server that is out of reach is back.
 * The last value stays until the next comes.
 */
export function useLoad<Value>(
  load: (client: Client) => Promise<Value>,
  inputs: unknown[],
  every?: number,
): Loaded<Value> {
  const [state, setState] = useState<{ value?: Value; error?: string }>({});
  const [tries, setTries] = useState(0);
  useLayoutEffect(() => {
    const left = new AbortController();
    setState((last) => (last.error ? { value: last.value } : last));
    void (async () => {
      do {
        let wait = every;
        try {
          const value = await load(api(left.signal));
          if (!left.signal.aborted) setState({ value });
        } catch (thrown) {
          if (left.signal.aborted) return;
          const error = explain(thrown);
          setState(({ value }) => ({ value, error }));
          if (hasCode(thrown, 'unavailable')) wait = RETRY_MS;
        }
        if (!wait) return;
        do await pause(wait);
        while (!visible.peek() && !left.signal.aborted);
      } while (!left.signal.aborted);
    })();
    return () => left.abort();
  }, [...inputs, every, tries]);
  return { ...state, retry: () => setTries(tries + 1) };
}

/** Something that a person sets off: whether it is under way, and why it failed. */
export function useAction() {
  // A signal, as two clicks may come before the next render.
  const state = useSignal<{ busy?: boolean; error?: string; thrown?: unknown }>({});
  function act(work: (client: Client) => Promise<unknown>) {
    if (state.value.busy) return;
    state.value = { busy: true };
    work(api()).then(
      () => (state.value = {}),
      (thrown: unknown) => (state.value = { error: explain(thrown), thrown }),
    );
  }
  function dismiss() {
    if (state.value.error) state.value = {};
  }
  // "Could not reach the server" stops being true once the server answers.
  useEffect(() => {
    if (!hasCode(state.value.thrown, 'unavailable')) return undefined;
    const timer = setInterval(
      () =>
        void (
          visible.peek() &&
          api()
            .health()
            .then(dismiss, () => {})
        ),
      RECHECK_MS,
    );
    return () => clearInterval(timer);
  }, [state.value.thrown]);
  return { ...state.value, act, dismiss };
}

/** The time, drawn again `every` so many milliseconds while `ticking`. */
export function useNow(ticking: boolean, every: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    if (!ticking) return undefined;
    const timer = setInterval(() => tick(Date.now()), every);
    return () => clearInterval(timer);
  }, [ticking, every]);
  return Date.now();
}

export const useTitle = (title: string) => useEffect(() => void (document.title = `${title} · edaha`), [title]);
