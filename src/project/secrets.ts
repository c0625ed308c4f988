// Which of this machine's settings a deployment gets.
import { Fault } from '../errors.ts';
import { isPublicUrl } from '../fetch/address.ts';
import { bindingsIn, type Config } from './config.ts';

/** Sent from the environment too. `check` has read the agents with these models. */
const ALWAYS_SENT = ['ANTHROPIC_API_KEY', 'EDAHA_MODELS'];
const LOCAL_ONLY = ['EDAHA_ALLOW_HOSTS', 'EDAHA_REHEARSAL'];
/** The local server's binding for fetches, which a deployment must lack. */
const LOCAL_BINDING = 'WEB';

/** Who may start runs from chat, and of what. */
const ADMISSION_LIST = /^((SLACK|DISCORD|LINE|TELEGRAM|WEBHOOK)_ALLOW|EDAHA_CHAT_AGENTS)$/;
/** Cloudflare may refuse an empty secret. */
const EMPTY_LIST = ',';

/** The deployment's lists that .dev.vars no longer fills. A secret that is not sent stays, and would go on admitting. */
export const emptiedLists = (file: NodeJS.Dict<string>, present: string[]): Record<string, string> =>
  Object.fromEntries(present.flatMap((name) => (ADMISSION_LIST.test(name) && !file[name] ? [[name, EMPTY_LIST]] : [])));

function isPrivateAddress(value: string): boolean {
  const url = URL.parse(value.replace(/^(?:\w+:\/\/|(?=localhost\b|127\.0\.0\.1\b))/, 'http://'));
  return Boolean(url?.hostname && !isPublicUrl(url));
}

/** The secrets to set, and why each other setting is withheld. The token has rules of its own. */
export function chooseSecrets(settings: Record<string, string>, inFile: string[], config: Config) {
  const { EDAHA_TOKEN: _token, ...candidates } = settings;
  const { vars = {} } = config;

  function whyNot(name: string, value: string): string | undefined {
    if (name in vars) return 'the deployment has its own, under [vars]';
    if (LOCAL_ONLY.includes(name)) return 'it is for this machine';
    if (/^(CLOUDFLARE|CF|WRANGLER)_/.test(name)) return "it is wrangler's";
    if (isPrivateAddress(value)) return 'it is a private address';
    if (!inFile.includes(name) && !ALWAYS_SENT.includes(name)) return 'it is in the environment, and not in .dev.vars';
    // A stand-in's key would replace the deployment's real one, and a gateway's would be shown to Anthropic.
    const { ANTHROPIC_BASE_URL: base } = settings;
    const isForOther = name === 'ANTHROPIC_API_KEY' && !value.startsWith('sk-ant-') && base;
    if (isForOther && base !== vars.ANTHROPIC_BASE_URL && whyNot('ANTHROPIC_BASE_URL', base))
      return 'it goes with an ANTHROPIC_BASE_URL that is not sent';
    return undefined;
  }

  const bindings = [...bindingsIn(config), LOCAL_BINDING];
  const secrets: Record<string, string> = {};
  const withheld = new Map<string, string>();
  for (const [name, value] of Object.entries(candidates)) {
    if (bindings.includes(name)) throw new Fault(`${name} in .dev.vars is also the name of a binding. Rename it.`);
    const reason = whyNot(name, value);
    if (reason) withheld.set(name, reason);
    else secrets[name] = value;
  }
  return { secrets, withheld };
}
