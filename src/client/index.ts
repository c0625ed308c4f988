// The HTTP API as functions. It uses web APIs only, so it runs in a page as it does in Node.
import type { Json } from '../json.ts';
import type { Limits } from '../library/definition.ts';
import type { Listing } from '../library/listing.ts';
import type { NewRun } from '../run/request.ts';
import type { NodeDetail, Round, RunStatus, RunSummary, RunView } from '../tree/views.ts';
import type { ChangedFile } from '../workspace/changes.ts';
import { followEvents } from './events.ts';
import { type Call, request, type Target } from './http.ts';

/** `deliver` is sent as a file writes it, and the server reads it into destinations. */
export type RunRequest = Omit<NewRun, 'deliver'> & { deliver?: boolean | Record<string, string>[] };

type RunFilter = { limit?: number; active?: boolean; agent?: string; status?: RunStatus; q?: string };

const PAGE_SIZE = 100;

const pathOf = (id: string, ...rest: string[]) => `/runs/${[id, ...rest].map(encodeURIComponent).join('/')}`;

export function createClient(target: Target) {
  const json = <T>(path: string, call: Call = {}) => request(target, path, call, (reply) => reply.json() as Promise<T>);
  const text = (path: string, call: Call = {}) => request(target, path, call, (reply) => reply.text());
  const post = async (path: string, body: object, repeatable = false) => {
    await text(path, { method: 'POST', body, repeatable });
  };
  const page = (query: RunFilter & { cursor?: string | null } = {}) =>
    json<{ runs: RunSummary[]; cursor: string | null }>('/runs', { query });

  return {
    /** Gives the new run's id. The key makes a repeated request one run. */
    async start(body: RunRequest, key: string = crypto.randomUUID()) {
      const headers = { 'idempotency-key': key };
      return (await json<{ id: string }>('/runs', { method: 'POST', body, headers, repeatable: true })).id;
    },
    /** `wait` is how many seconds to hold on for an ending or a question. */
    run: (id: string, query: { wait?: number; nodes?: boolean } = {}) => json<RunView>(pathOf(id), { query }),
    rounds: async (id: string) => (await json<{ rounds: Round[] }>(pathOf(id, 'rounds'))).rounds,
    report: (id: string, round?: number) =>
      text(round === undefined ? pathOf(id, 'report') : pathOf(id, 'rounds', String(round), 'report')),
    events: (id: string, after?: number) => followEvents(target, pathOf(id, 'events'), after),
    node: (id: string, node: string) => json<NodeDetail>(pathOf(id, 'nodes', node)),
    result: (id: string, node: string, call: string) => json<Json>(pathOf(id, 'nodes', node, 'results', call)),
    files: async (id: string) => (await json<{ files: { path: string; size: number }[] }>(pathOf(id, 'files'))).files,
    file: (id: string, path: string) =>
      request(target, pathOf(id, 'files', ...path.split('/')), {}, (reply) => reply.bytes()),
    changes: async (id: string) => (await json<{ changes: ChangedFile[] }>(pathOf(id, 'changes'))).changes,
    cancel: (id: string) => post(pathOf(id, 'cancel'), {}, true),
    resume: (id: string, limits?: Partial<Limits>, unattended?: boolean) =>
      post(pathOf(id, 'resume'), { limits, unattended }),
    answer: (id: string, question: string, answer: string) => post(pathOf(id, 'answers'), { question, answer }),
    message: (id: string, message: string) => post(pathOf(id, 'messages'), { text: message }),
    async delete(id: string) {
      await text(pathOf(id), { method: 'DELETE' });
    },
    page,
    /** The newest `limit` runs, from as many pages as that takes. */
    async runs({ limit = Infinity, ...filter }: RunFilter = {}) {
      const runs: RunSummary[] = [];
      let cursor: string | null = null;
      do {
        const next = await page({ ...filter, cursor, limit: Math.min(limit - runs.length, PAGE_SIZE) });
        runs.push(...next.runs);
        cursor = next.cursor;
      } while (cursor && runs.length < limit);
      return runs;
    },
    health: () => text('/health'),
    agents: () => json<Listing & { rehearsal: boolean }>('/agents'),
    /** The web page's address, with a ticket that signs in once. */
    async signInLink() {
      const { ticket } = await json<{ ticket: string }>('/session/tickets', { method: 'POST', repeatable: true });
      return `${target.url}/#ticket=${ticket}`;
    },
    /** For the page: sets a cookie, and gives the key to send in the token's place. */
    async signIn(ticket?: string) {
      const headers = ticket ? { 'edaha-ticket': ticket } : undefined;
      return (await json<{ key: string }>('/session', { method: 'POST', headers })).key;
    },
    signOut: () => text('/session', { method: 'DELETE' }),
  };
}

export type Client = ReturnType<typeof createClient>;
