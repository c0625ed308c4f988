import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { startLocal } from '../../src/local/index.ts';
import { startRehearsal } from '../../src/rehearsal/index.ts';
import { agentRecogniser, writeAgents } from './agents.js';
import { startModel } from './model.js';
import { cannedWeb } from './web.js';

/** Shorthands for the HTTP API of whichever server `current` gives. */
function apiOf(current) {
  /** The raw `Response`. An object as `body` is sent as JSON. */
  function request(method, path, body, headers) {
    const { url, token } = current();
    return fetch(new URL(path, url), {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }), ...headers },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
    });
  }

  /** The body, as a value if it is JSON. Throws on an error status. */
  async function read(method, path, body) {
    const response = await request(method, path, body);
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
    return response.headers.get('content-type')?.includes('json') ? response.json() : response.text();
  }

  const get = (path) => read('GET', path);
  const post = (path, body = {}) => read('POST', path, body);
  const start = async (agent, options) => (await post('/runs', { agent, ...options })).id;

  /** Waits until the run ends or asks a question. `report` is null while there is none. */
  async function wait(id) {
    let run;
    do run = await get(`/runs/${id}?wait=20`);
    while (run.status === 'running');
    const response = await request('GET', `/runs/${id}/report`);
    const text = await response.text();
    const nodesOf = (agent) => run.nodes.filter((node) => node.agent === agent);
    return { id, run, report: response.ok ? text : null, nodesOf };
  }

  return { request, get, post, start, wait, run: async (agent, options) => wait(await start(agent, options)) };
}

/**
 * A real local edaha with a scripted model and a canned web. See README.md in this folder.
 *
 * `agents` is a folder or inline files. `script` and `web` are what each test starts with. `web: false` leaves fetches
 * to the real network policy, and `rehearse: true` uses the rehearsal's model and web.
 */
export async function startEdaha({ agents, script, web: pages, vars, worker, rehearse = false }) {
  const home = mkdtempSync(join(tmpdir(), 'edaha-test-'));
  const folder = typeof agents === 'string' ? resolve(agents) : join(home, 'agents');
  if (typeof agents !== 'string') {
    mkdirSync(folder);
    writeAgents(folder, agents);
  }
  let recognise = agentRecogniser(folder);
  const model = await startModel({ script, agentOf: (request) => recognise(request) });
  const web = cannedWeb(pages || {});
  const rehearsal = rehearse ? await startRehearsal(folder) : undefined;
  const options = {
    agents: folder,
    state: join(home, 'state'),
    worker,
    vars: { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'test-key', ...rehearsal?.vars, ...vars },
    web: pages === false ? undefined : (rehearsal?.web ?? web.answer),
  };
  let local = await startLocal(options);

  function verify() {
    try {
      model.verify();
    } finally {
      web.verify();
    }
  }

  return {
    ...apiOf(() => local),
    model,
    folder,
    /** `{url, token, miniflare}` of the server now running. */
    local: () => local,
    script: model.script,
    web: web.serve,
    fetched: web.fetched,

    /** Stops the server and starts another on the same state, with any inline `agents` and `vars` changed. */
    async restart(changes = {}) {
      await local.close();
      if (changes.agents) recognise = agentRecogniser(writeAgents(folder, changes.agents));
      Object.assign(options.vars, changes.vars);
      local = await startLocal(options);
    },

    /** Goes back to the first script and pages, and throws on any rejection or surprise since the last time. */
    reset() {
      model.script(script);
      web.serve(pages || {});
      verify();
    },

    async close() {
      await local.close();
      await Promise.all([model.close(), rehearsal?.close()]);
      rmSync(home, { recursive: true, force: true });
      verify();
    },
  };
}

/** One edaha for a whole test file or `describe` block. A rejected or surprise call fails the test that made it. */
export function useEdaha(options) {
  const edaha = {};
  beforeAll(async () => void Object.assign(edaha, await startEdaha(options)));
  afterEach(() => edaha.reset());
  afterAll(() => edaha.close?.());
  return edaha;
}
