import { writeFileSync } from 'node:fs';
import { createClient } from '../client/index.ts';
import { hasCode } from '../errors.ts';
import type { Problem } from '../library/definition.ts';
import { isActive } from '../tree/views.ts';
import type { Loaded } from './admission.ts';
import { startLocal } from './index.ts';
import type { Sources } from './modules.ts';
import { folderFile } from './protocol.ts';
import { TOOLS_FILE } from './tools.ts';

export const RESTART_NOTICE =
  'The server restarts, to load new code or move to a new port, once no call is in flight. New runs wait for that.';

/** The Worker as a command asks for it, with the stand-ins if it is a rehearsal. */
export async function startServer(state: string, setup: Loaded, log: (line: string) => void) {
  const { agents, sources, port } = setup;
  const rehearsal = setup.rehearse ? await (await import('../rehearsal/index.ts')).startRehearsal(agents) : undefined;
  const vars = { ...setup.vars, ...rehearsal?.vars };
  let samples = rehearsal?.web;
  const web = samples && ((request: Request) => samples!(request));
  const local = await startLocal({ agents, sources, state, port, vars, web, log }).catch(async (error) => {
    await rehearsal?.close();
    throw error;
  });
  writeFileSync(folderFile(state), agents);

  const { url, token } = local;
  const client = createClient({ url, token, patience: 5000 });
  const goesOn = (id: string) =>
    client.run(id, { nodes: false }).then(isActive, (error) => !hasCode(error, 'not_found'));
  const loaded: Loaded = { ...setup, port: Number(new URL(url).port), vars: { ...setup.vars, EDAHA_TOKEN: token } };
  return {
    url,
    token,
    loaded,
    tick: () => local.tick(Date.now()),
    /** Has new runs take these files, and says whether they were news. */
    async edit({ files, tools }: Sources, awaitsRestart: boolean) {
      const waiting: Problem = { file: TOOLS_FILE, line: 1, severity: 'warning', message: RESTART_NOTICE };
      const problems = [...tools.problems, ...(awaitsRestart ? [waiting] : [])];
      const isNews = await local.edit({ files: [...files], toolNames: tools.names, problems, awaitsRestart });
      loaded.sources = { ...loaded.sources, files };
      if (isNews && samples) samples = (await import('../rehearsal/web.ts')).sampleWeb(agents);
      return isNews;
    },
    stopIfIdle: local.stopIfIdle,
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
