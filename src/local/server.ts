import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createClient } from '../client/index.ts';
import { hasCode } from '../errors.ts';
import { isActive } from '../tree/views.ts';
import type { Loaded } from './admission.ts';
import { fireTrigger } from './clock.ts';
import { startLocal } from './index.ts';
import { readModules } from './modules.ts';
import { folderFile, type Setup } from './protocol.ts';

export async function withDigest(setup: Setup): Promise<Loaded> {
  const hash = createHash('sha256');
  for (const { path, contents } of await readModules(setup.agents)) hash.update(`\0${path}\0`).update(contents);
  return { ...setup, digest: hash.digest('hex') };
}

/** The Worker as a command asks for it, with the stand-ins if it is a rehearsal. */
export async function startServer(state: string, setup: Loaded, log: (line: string) => void) {
  const { agents, port } = setup;
  const rehearsal = setup.rehearse ? await (await import('../rehearsal/index.ts')).startRehearsal(agents) : undefined;
  const vars = { ...setup.vars, ...rehearsal?.vars };
  const local = await startLocal({ agents, state, port, vars, web: rehearsal?.web, log }).catch(async (error) => {
    await rehearsal?.close();
    throw error;
  });
  writeFileSync(folderFile(state), agents);

  const { url, token } = local;
  const client = createClient({ url, token, patience: 5000 });
  const goesOn = (id: string) =>
    client.run(id, { nodes: false }).then(isActive, (error) => !hasCode(error, 'not_found'));
  return {
    url,
    token,
    loaded: { ...setup, port: Number(new URL(url).port), vars: { ...setup.vars, EDAHA_TOKEN: token } } as Loaded,
    tick: () => fireTrigger(local.miniflare, Date.now()),
    activeRuns: () => client.runs({ active: true }),
    /** Asks each run itself, as the list of runs can lag behind. */
    async unfinished(ids: string[]) {
      const answers = await Promise.all(ids.map(goesOn));
      return ids.filter((_, index) => answers[index]);
    },
    async close() {
      await local.close();
      await rehearsal?.close();
    },
  };
}

export type Server = Awaited<ReturnType<typeof startServer>>;
