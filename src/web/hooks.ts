import { signal } from '@preact/signals';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Client } from '../client/index.ts';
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

/** Loads when `inputs` change, and again `every` so many milliseconds. The last value stays until the next comes. */
export function useLoad<Value>(
  load: (client: Client) => Promise<Value>,
  inputs: unknown[],
  every?: number,
): Loaded<Value> {
  const [state, setState] = useState<{ value?: Value; error?: string }>({});
  const [tries, setTries] = useState(0);
  useLayoutEffect(() => {
    const left = new AbortController();
    void (async () => {
      do {
        try {
          const value = await load(api(left.signal));
          if (!left.signal.aborted) setState({ value });
        } catch (thrown) {
          if (left.signal.aborted) return;
          const error = explain(thrown);
          setState(({ value }) => ({ value, error }));
        }
        if (!every) return;
        do await pause(every);
        while (!visible.peek() && !left.signal.aborted);
      } while (!left.signal.aborted);
    })();
    return () => left.abort();
  }, [...inputs, every, tries]);
  return { ...state, retry: () => setTries(tries + 1) };
}

/** Something that a person sets off: whether it is under way, and why it failed. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  function act(work: (client: Client) => Promise<unknown>) {
    if (state.busy) return;
    setState({ busy: true });
    work(api()).then(
      () => setState({}),
      (error) => setState({ error: explain(error) }),
    );
  }
  const submit = (work: (client: Client, form: FormData) => Promise<unknown>) => (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement, event.submitter);
    act((client) => work(client, form));
  };
  return { ...state, act, submit };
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
