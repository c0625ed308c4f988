import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { createClient } from '../../client/index.ts';
import { messageOf } from '../../errors.ts';
import { describeProblems } from '../../library/describe-problems.ts';
import { readFolder } from '../../library/folder.ts';
import type { HostMessage } from '../../local/protocol.ts';
import { toolsIn } from '../../local/tools.ts';
import { pause } from '../../waiting.ts';
import { defineCommand } from '../command.ts';
import { errorsAmong, libraryIn, pathTo } from '../definitions.ts';
import { LOCAL, numberFlag } from '../options.ts';
import { print, tell } from '../output.ts';
import { visit } from '../place.ts';
import { projectFolder, readSettings } from '../settings.ts';

const DEFAULT_PORT = 8787;
const LOOK_INTERVAL = 500;

async function tellErrors(folder: string) {
  const errors = errorsAmong((await libraryIn(folder)).problems);
  if (errors.length > 0) tell(describeProblems(errors, pathTo(folder)));
}

/** The files, or why they cannot be read. Reading them again sees through links, which a watcher does not. */
async function snapshotOf(folder: string) {
  try {
    return { texts: readFolder(folder), tools: await toolsIn(folder) };
  } catch (error) {
    return messageOf(error);
  }
}

export default defineCommand({
  usage: '',
  about: `Serves the web page and the HTTP API on 127.0.0.1 until Ctrl-C, fires schedules, and picks up edited agent files. Runs are kept, and unfinished ones
go on at the next start. Other edaha commands on the same state use this server.
The token is EDAHA_TOKEN; without one, a new token is made and printed.`,
  options: { port: { type: 'string', value: 'N', help: `Default: ${DEFAULT_PORT}; 0 takes any free port` }, ...LOCAL },
  async run(values) {
    const port = numberFlag('port', values.port, { most: 65_535 }) ?? DEFAULT_PORT;
    const agents = projectFolder(values.agents);
    const settings = readSettings();
    let files = await snapshotOf(agents);
    await tellErrors(agents);

    let starts = 0;
    const { target, refresh } = await visit({ ...values, agents }, 'dev', port, (message: HostMessage) => {
      if (message.type === 'log') tell(message.text);
      if (message.type === 'ready' && starts++ > 0) tell('Loaded the changed code.');
    });
    print(
      `Serving ${existsSync(agents) ? agents : dirname(agents)} at ${target.url}${values.rehearse ? ' as a rehearsal' : ''}`,
    );
    if (!settings.EDAHA_TOKEN) print(`EDAHA_TOKEN=${target.token}`);
    print(`Open ${await createClient(target).signInLink()}`);
    if (!settings.ANTHROPIC_API_KEY && !values.rehearse) {
      tell('ANTHROPIC_API_KEY is not set, so model calls will fail. Set it, or add --rehearse.');
    }

    for (;;) {
      await pause(LOOK_INTERVAL);
      target.signal.throwIfAborted();
      const before = files;
      files = await snapshotOf(agents);
      if (isDeepStrictEqual(before, files)) continue;
      refresh();
      if (typeof files === 'string') tell(files);
      // The files may have changed again since.
      else await tellErrors(agents).catch((error: unknown) => tell(messageOf(error)));
    }
  },
});
