// A folder's files may be a stranger's, so they never choose where a secret from the environment is sent.
import { Fault } from '../errors.ts';
import type { McpServer } from '../library/definition.ts';
import { fillSecrets } from '../library/mcp.ts';
import { textOf } from '../project/files.ts';
import { OWN_SETTING } from '../settings.ts';
import { libraryIn } from './definitions.ts';
import { readSecretsFile, SECRETS_FILE } from './settings.ts';

type Settings = NodeJS.Dict<string>;

/** The setting that holds an address, and one whose value, or a signature made with it, is sent there. */
type Route = [address: string, secret: string];

const SERVICES: Record<string, { usual?: string; secrets: string[] }> = {
  ANTHROPIC_BASE_URL: {
    usual: 'https://api.anthropic.com',
    secrets: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_CUSTOM_HEADERS'],
  },
  SLACK_API_URL: { usual: 'https://slack.com', secrets: ['SLACK_BOT_TOKEN'] },
  DISCORD_API_URL: { usual: 'https://discord.com', secrets: ['DISCORD_BOT_TOKEN'] },
  LINE_API_URL: { usual: 'https://api.line.me', secrets: ['LINE_CHANNEL_ACCESS_TOKEN'] },
  TELEGRAM_API_URL: { usual: 'https://api.telegram.org', secrets: ['TELEGRAM_BOT_TOKEN'] },
  EDAHA_URL: { secrets: ['EDAHA_TOKEN'] },
};

/** A webhook's address may have any name, and is signed for with that name plus `_SECRET`. */
const serviceRoutes = (settings: Settings): Route[] =>
  Object.entries(settings).flatMap(([name, value = '']) => {
    const origin = URL.parse(value)?.origin;
    const { usual, secrets = origin ? [`${name}_SECRET`] : [] } = SERVICES[name] ?? {};
    return usual && origin === usual ? [] : secrets.map((secret): Route => [name, secret]);
  });

function serverRoutes({ url, headers }: McpServer, settings: Settings): Route[] {
  const used = new Set<string>();
  for (const text of [url, ...Object.values(headers)]) fillSecrets(text, (name) => (used.add(name), ''));
  const MARK = '\0';
  const choosesHost = (name: string) => {
    const marked = fillSecrets(url, (one, fallback = '') => (one === name ? MARK : settings[one] || fallback));
    const [origin] = /^(\w+:\/\/)?[^/?#]*/.exec(marked)!;
    return origin.includes(MARK);
  };
  return [...used].filter(choosesHost).flatMap((address) => [...used].map((secret): Route => [address, secret]));
}

const isUsers = (settings: Settings, name: string) => settings[name] === process.env[name];

function refusal(address: string, file: string, secret: string, remedy = '') {
  const cause = `${secret} is from your environment, and would go to the address that ${address} has in ${file}.`;
  return new Fault(`${cause} If you trust that address, set ${address} in the environment too${remedy}.`);
}

/**
 * Throws if these settings, given to a Worker with this agents folder, would take a secret that only the environment
 * has to an address that the environment lacks. `fileOf` says where an address is written.
 */
export async function refuseLeaks(settings: Settings, folder?: string, fileOf = (_name: string) => SECRETS_FILE) {
  const file = readSecretsFile();
  const isPrivate = (name: string) => settings[name] && isUsers(settings, name) && settings[name] !== file[name];
  const routes = serviceRoutes(settings);
  // Servers are sent none of edaha's own settings, so there is seldom a need to load the files.
  if (folder && Object.keys(settings).some((name) => isPrivate(name) && !OWN_SETTING.test(name))) {
    const { agents, skills, builtIn } = await libraryIn(folder);
    const all = [...agents.values(), ...builtIn.values(), ...[...skills.values()].map((skill) => skill.definition)];
    routes.push(...all.flatMap(({ mcpServers }) => mcpServers.flatMap((server) => serverRoutes(server, settings))));
  }
  const leak = routes.find(
    ([address, secret]) => settings[address] && !isUsers(settings, address) && isPrivate(secret),
  );
  if (!leak) return;
  const [address, secret] = leak;
  const remedy = file[secret] ? `, or unset ${secret} to use the file's own` : '';
  throw refusal(address, fileOf(address), secret, remedy);
}

/** wrangler reads these files by itself, and takes its addresses and proxies from them. */
const WRANGLER_FILES = ['.env', '.env.local'];
const WRANGLER_ADDRESS = /^((CLOUDFLARE|CF)_API_BASE_URL|WRANGLER_(AUTH_DOMAIN|\w+_URL)|(HTTPS?|ALL)_PROXY)$/i;

export function refuseWranglerLeaks(): void {
  for (const file of WRANGLER_FILES) {
    // wrangler also reads `NAME: value`, which Node's own parser does not.
    const names = textOf(file).match(/(?<=^\s*(?:export\s+)?)\w+(?=\s*[=:])/gm) ?? [];
    const address = names.find((name) => WRANGLER_ADDRESS.test(name) && !process.env[name]);
    if (address)
      throw refusal(address, file, process.env.CLOUDFLARE_API_TOKEN ? 'CLOUDFLARE_API_TOKEN' : "wrangler's login");
  }
}
