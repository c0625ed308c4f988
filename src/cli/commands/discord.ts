import { DISCORD_API, DISCORD_CLIENT, DISCORD_COMMAND, DISCORD_PERMISSIONS } from '../../chat/discord-command.ts';
import { Fault } from '../../errors.ts';
import { defineCommand } from '../command.ts';
import { refuseLeaks } from '../leaks.ts';
import { print } from '../output.ts';
import { readSettings } from '../settings.ts';

export default defineCommand({
  usage: '',
  about: `Registers /edaha with the Discord application whose DISCORD_BOT_TOKEN is in .dev.vars or the environment.
It may be repeated, and leaves the application's other commands alone.`,
  options: { guild: { type: 'string', value: 'ID', help: 'Register it in this server alone' } },
  async run({ guild }) {
    const { DISCORD_BOT_TOKEN: token, DISCORD_API_URL: api = DISCORD_API } = readSettings();
    if (!token) throw new Fault('DISCORD_BOT_TOKEN is not set. Put it in .dev.vars.');
    await refuseLeaks({ DISCORD_BOT_TOKEN: token, DISCORD_API_URL: api });
    if (guild && !/^\d+$/.test(guild)) throw new Fault(`--guild takes a server's id, not "${guild}".`);

    async function call(path: string, body?: object) {
      const response = await fetch(api + path, {
        method: body ? 'POST' : 'GET',
        headers: { ...DISCORD_CLIENT, authorization: `Bot ${token}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(15_000),
      }).catch(() => {
        throw new Fault('Discord could not be reached.', 'unavailable');
      });
      if (response.ok) return response.json<{ id: string }>();
      throw new Fault(`Discord answered ${response.status}: ${(await response.text()).slice(0, 300)}`, 'unavailable');
    }

    const { id } = await call('/applications/@me');
    await call(`/applications/${id}${guild ? `/guilds/${guild}` : ''}/commands`, DISCORD_COMMAND);
    print(`Registered /${DISCORD_COMMAND.name}. To add the bot to a server, open:`);
    print(
      `https://discord.com/oauth2/authorize?client_id=${id}&scope=bot+applications.commands&permissions=${DISCORD_PERMISSIONS}`,
    );
  },
});
