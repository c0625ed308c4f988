// Where the page is. It lives after the `#`, so it never meets a route of the API.
import { signal } from '@preact/signals';

export type Tab = 'tree' | 'report' | 'files' | 'cost';

const read = () => {
  const [path = '', query] = location.hash.slice(1).split('?');
  const [, section = '', id = '', tab = ''] = path.split('/');
  return { section, id, tab, query: new URLSearchParams(query) };
};

export const route = signal(read());
addEventListener('hashchange', () => (route.value = read()));

function withQuery(path: string, query: Record<string, string | undefined>) {
  const given = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** `shown` is how many runs are loaded. */
export type RunsQuery = Partial<Record<'agent' | 'status' | 'active' | 'q' | 'shown', string>>;

export const runsLink = (filter: RunsQuery = {}) => withQuery('#/runs', filter);
export const runLink = (id: string, tab: Tab = 'tree') => `#/runs/${id}/${tab}`;
export const nodeLink = (id: string, node: string) => withQuery(runLink(id), { node });
export const libraryLink = (agent?: string) => withQuery('#/library', { agent });
export const fileLink = (file: string) => withQuery('#/library', { file });

export const go = (link: string) => location.assign(link);

/** Leaves no entry in the history. */
export function replace(link: string, state: unknown = null) {
  history.replaceState(state, '', link);
  route.value = read();
}
