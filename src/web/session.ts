import { signal } from '@preact/signals';
import { createClient } from '../client/index.ts';
import { hasCode, messageOf } from '../errors.ts';
import { replace, runsLink } from './route.ts';

const STORED_AS = 'edaha-key';

/** Half of a session; the other half is a cookie that no script can read. The token itself is never kept. */
export const key = signal(localStorage.getItem(STORED_AS));
addEventListener('storage', () => (key.value = localStorage.getItem(STORED_AS)));

/** Why the sign-in form is showing. */
export const refusal = signal<string | null>(null);

function keep(next: string | null) {
  if (next) localStorage.setItem(STORED_AS, next);
  else localStorage.removeItem(STORED_AS);
  key.value = next;
}

const clientWith = (token: string, signal?: AbortSignal) => createClient({ url: location.origin, token, signal });

export const api = (signal?: AbortSignal) => clientWith(key.peek() ?? '', signal);

export async function signIn(token: string) {
  if (/[^ -~]/.test(token)) throw new Error('That is not the token: it has a character that no token has.');
  keep(await clientWith(token).signIn());
  refusal.value = null;
}

export async function signInByLink() {
  const ticket = /^#ticket=([\w-]+)/.exec(location.hash)?.[1];
  if (!ticket) return;
  replace(runsLink());
  try {
    keep(await clientWith('').signIn(ticket));
  } catch (error) {
    refusal.value = messageOf(error);
  }
}

export async function signOut() {
  await api().signOut();
  refusal.value = null;
  keep(null);
}

/** The words for a failed call. One that the server no longer admits brings back the sign-in form. */
export function explain(error: unknown): string {
  if (hasCode(error, 'unauthorized') && key.peek()) {
    refusal.value = 'Your session has ended. Sign in again.';
    // What is stored stays, as another tab may just have signed in.
    key.value = null;
  }
  return messageOf(error);
}
