// What a person has put in a form and not yet sent. It stays in this browser until it is sent, or they sign out.
import { type Signal, signal } from '@preact/signals';

/** The fields that were changed, by name. */
export type Draft = Record<string, string>;

const PREFIX = 'edaha-draft:';
const FILE_CACHE = 'edaha-drafts';

const drafts = new Map<string, Signal<Draft>>();
const stored = (name: string) => JSON.parse(localStorage.getItem(PREFIX + name) ?? '{}') as Draft;

addEventListener('storage', ({ key }) => {
  for (const [name, draft] of drafts) if (key === PREFIX + name) draft.value = stored(name);
});

export const draftOf = (name: string) => drafts.get(name) ?? drafts.set(name, signal(stored(name))).get(name)!;

export function keepDraft(name: string, draft: Draft) {
  draftOf(name).value = draft;
  localStorage.removeItem(PREFIX + name);
  try {
    if (Object.keys(draft).length > 0) localStorage.setItem(PREFIX + name, JSON.stringify(draft));
  } catch {
    // With the storage full, it lasts until the tab is closed or reloaded.
  }
}

/** Forgets the drafts whose names start so. */
export function forgetDrafts(start = '') {
  const kept = Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
  for (const name of [...kept, ...drafts.keys()]) if (name.startsWith(start)) keepDraft(name, {});
}

let lastUse: Promise<unknown> = Promise.resolve();

/** Files are too large for `localStorage`. Uses of their cache take turns, and one that fails gives nothing. */
function inTurn<Result>(use: () => Promise<Result>): Promise<Result | undefined> {
  return (lastUse = lastUse.then(use).catch(() => undefined)) as Promise<Result | undefined>;
}

const addressOf = (name: string) => `/drafts/${encodeURIComponent(name)}`;

export async function draftFiles(name: string): Promise<File[]> {
  const form = await inTurn(async () => (await caches.match(addressOf(name), { cacheName: FILE_CACHE }))?.formData());
  return [...(form ?? [])].map(([field, file]) => new File([file], decodeURIComponent(field)));
}

export function keepDraftFiles(name: string, files: File[]) {
  const form = new FormData();
  for (const file of files) form.append(encodeURIComponent(file.name), file);
  void inTurn(async () => {
    const cache = await caches.open(FILE_CACHE);
    await cache.delete(addressOf(name));
    if (files.length > 0) await cache.put(addressOf(name), new Response(form));
  });
}

export const forgetDraftFiles = () => inTurn(() => caches.delete(FILE_CACHE));
