import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../../errors.ts';
import { textOf } from '../../json.ts';
import { readConfig } from '../../project/config.ts';
import { chooseSecrets, emptiedLists } from '../../project/secrets.ts';
import { stage, STAGE } from '../../project/stage.ts';
import { firstToken } from '../../project/token.ts';
import { deployedSecrets, dryRun, upload } from '../../project/wrangler.ts';
import { defineCommand } from '../command.ts';
import { describeLibrary, errorsAmong, libraryIn } from '../definitions.ts';
import { refuseLeaks, refuseWranglerLeaks } from '../leaks.ts';
import { LOCAL } from '../options.ts';
import { print, tell } from '../output.ts';
import { agentsFolder, readSecretsFile, readSettings, SECRETS_FILE } from '../settings.ts';

const UPLOAD_FILE = join(STAGE, 'upload.multipart');

const listed = (names: string[]) => names.join(', ') || 'none';

async function deploy(name: string, config: string, chosen: Record<string, string>, token: string | undefined) {
  const present = await deployedSecrets(config);
  if (present && !present.includes('EDAHA_TOKEN')) {
    const remedy = 'Choose another name or, to replace it, give it a token with `wrangler secret put EDAHA_TOKEN`.';
    throw new Fault(`The account has a Worker named ${name} that edaha did not deploy. ${remedy}`, 'conflict');
  }
  // A checkout with no such file, as in CI, says nothing of who is admitted.
  const emptied = existsSync(SECRETS_FILE) ? emptiedLists(readSecretsFile(), present ?? []) : {};
  const secrets = { ...emptied, ...chosen };
  if (!secrets.ANTHROPIC_API_KEY && !present?.includes('ANTHROPIC_API_KEY'))
    throw new Fault(`ANTHROPIC_API_KEY is not set. Set it, in the environment or in ${SECRETS_FILE}.`);

  if (!present) await refuseLeaks({ EDAHA_URL: secrets.EDAHA_URL, EDAHA_TOKEN: token });

  tell(`${present ? 'Updating' : 'Creating'} ${name}…`);
  const targets = await upload(config, present ? secrets : { ...secrets, EDAHA_TOKEN: firstToken(token) });
  for (const list of Object.keys(emptied)) tell(`${list} admits nobody, as ${SECRETS_FILE} does not fill it.`);
  if (present) tell(`Secrets kept as they were: ${listed(present.filter((secret) => !(secret in secrets)))}.`);
  else tell(token ? 'Its token is your EDAHA_TOKEN.' : `Its token is new, and is EDAHA_TOKEN in ${SECRETS_FILE}.`);
  return targets;
}

/** wrangler lists routes without a scheme, and among them the cron trigger and the queue. */
function addressAmong(targets: string[]): string | undefined {
  const domain = targets.find((target) => target.includes(' (custom domain'))?.split(' ')[0];
  return domain ? `https://${domain}` : targets.find((target) => target.startsWith('https://'));
}

export default defineCommand({
  usage: '',
  about: `Checks the agent files, deploys them to Cloudflare with their bucket, queue and secrets, and prints the
address. The secrets are ANTHROPIC_API_KEY and those in ${SECRETS_FILE}. It needs the Workers Paid plan.`,
  options: {
    agents: LOCAL.agents,
    'dry-run': { type: 'boolean', help: `Send nothing, and leave what would be sent in ${STAGE}` },
  },
  async run(values) {
    const config = readConfig();
    const folder = agentsFolder(values.agents);
    const library = await libraryIn(folder);
    tell(describeLibrary(library, folder));
    if (errorsAmong(library.problems).length) throw new Fault('Nothing was deployed.', 'bad_definitions');

    const settings = readSettings();
    const { secrets, withheld } = chooseSecrets(settings, Object.keys(readSecretsFile()), config);
    const vars = Object.fromEntries(Object.entries(config.vars ?? {}).map(([name, value]) => [name, textOf(value)]));
    const fileOf = (name: string) => (Object.hasOwn(vars, name) ? "the deployment's [vars]" : SECRETS_FILE);
    await refuseLeaks({ ...secrets, ...vars }, folder, fileOf);
    const staged = await stage(config, folder);
    tell(`Secrets to set: ${listed(Object.keys(secrets))}.`);
    for (const [name, reason] of withheld) tell(`${name} is not sent: ${reason}.`);
    if (values['dry-run']) {
      await dryRun(staged, UPLOAD_FILE);
      return tell(`Nothing was sent. ${config.name} is ready in ${STAGE}.`);
    }
    refuseWranglerLeaks();
    const address = addressAmong(await deploy(config.name, staged, secrets, settings.EDAHA_TOKEN));
    if (address) print(address);
  },
});
