import { signal } from '@preact/signals';
import { createClient } from '../client/index.ts';
import { hasCode, messageOf } from '../errors.ts';
import { forgetDraftFiles, forgetDrafts } from './drafts.ts';
import { replace, runsLink } from './route.ts';

const STORED_AS = 'edaha-key';

/** Half of a session; the other half is a cookie that no script can read. The token itself is never kept. */
export const key = signal(localStorage.getItem(STORED_AS));
addEventListener('storage', (event) => {
  if (event.key === STORED_AS || event.key === null) key.value = localStorage.getItem(STORED_AS);
});

/** Why the sign-in form is showing. */
export const refusal = signal<string | null>(null);

function keep(next: string | null) {
  if (next) localStorage.setItem(STORED_AS, next);
  else localStorage.removeItem(STORED_AS);
  key.value = next;
  refusal.value = null;
}

const clientWith = (token: string, signal?: AbortSignal) => createClient({ url: location.origin, token, signal });

export const api = (signal?: AbortSignal) => clientWith(key.peek() ?? '', signal);

export async function signIn(token: string) {
  if (/[^ -~]/.test(token)) throw new Error('That is not the token: it has a character that no token has.');
  keep(await clientWith(token).signIn());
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

/** The cookie is of no use without the key, so this holds even when the server cannot be told to clear it. */
export function signOut() {
  api()
    .signOut()
    .catch(() => {});
  keep(null);
  forgetDrafts();
  void forgetDraftFiles();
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
