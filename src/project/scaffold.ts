// The files of a new project, in the current folder.
import { cpSync, existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { agentsFolder, SECRETS_FILE } from '../cli/settings.ts';
import { Fault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { libraryFolder } from '../library/folder.ts';
import { packaged } from '../local/package.ts';
import { TOOLS_FILE } from '../local/tools.ts';
import { CONFIG_FILE, engineKeyIn, readToml, SIDE_CONFIG_FILE } from './config.ts';
import { create, ignoreInGit } from './files.ts';
import { dependOnEdaha } from './manifest.ts';

const configText = (
  name: string,
) => `# Deploy with \`npx edaha deploy\`, which lays this file over edaha's own bindings.
# The name is also the bucket's and the queue's. Changing it makes a new, empty deployment.
name = "${name}"

# account_id = "…"
# routes = [{ pattern = "agents.example.com", custom_domain = true }]

# Settings for the deployment alone. Secrets belong in ${SECRETS_FILE}.
# [vars]
# EDAHA_ANSWER_WITHIN = "2d"
`;

const SECRETS_TEXT = `# Copy this to ${SECRETS_FILE}, which stays out of git. Local runs read it, and \`edaha deploy\` sets its values as secrets.
ANTHROPIC_API_KEY=

# For your own tools and MCP servers:
# SHOP_TOKEN=
`;

const TOOLS_TEXT = `// Your own tools, each made with defineTool from 'edaha'. See node_modules/edaha/docs/tools.md.
export default [];
`;

const TYPESCRIPT_TEXT = `{
  "compilerOptions": {
    "target": "esnext",
    "module": "preserve",
    "lib": ["esnext", "webworker"],
    "strict": true,
    "allowImportingTsExtensions": true,
    "skipLibCheck": true,
    "noEmit": true
  }
}
`;

/** A folder whose name has nothing that Cloudflare takes still gets a Worker of its own. */
function workerName(folder: string): string {
  const words = basename(folder)
    .normalize('NFKC')
    .toLowerCase()
    .slice(0, 40)
    .match(/[a-z\d]+/g) ?? [hashOf(folder)];
  return ['edaha', ...words.filter((word) => word !== 'edaha')].join('-');
}

function configFile(): string {
  const hasOtherWorker = existsSync(CONFIG_FILE)
    ? engineKeyIn(readToml(CONFIG_FILE))
    : existsSync('wrangler.json') || existsSync('wrangler.jsonc');
  return hasOtherWorker || existsSync(SIDE_CONFIG_FILE) ? SIDE_CONFIG_FILE : CONFIG_FILE;
}

/** Says which files it wrote or added to, and whether the shipped teams are among them. */
export function scaffold(): { written: string[]; hasTeams: boolean } {
  if (process.cwd() === realpathSync(packaged())) throw new Fault("This is edaha's own folder. Name another.");
  const name = workerName(process.cwd());
  const config = configFile();
  const manifest = dependOnEdaha(name);

  // An agents folder would hide the agents of a .claude folder.
  const found = agentsFolder();
  const hasTeams = found === realpathSync(packaged('agents')) || readdirSync(found).length === 0;
  if (hasTeams) cpSync(packaged('agents'), 'agents', { recursive: true, force: false });
  const agents = relative('.', libraryFolder(agentsFolder()));

  const texts = {
    [join(agents, TOOLS_FILE)]: TOOLS_TEXT,
    [join(agents, 'tsconfig.json')]: TYPESCRIPT_TEXT,
    [config]: configText(name),
    [`${SECRETS_FILE}.example`]: SECRETS_TEXT,
  };
  const written = [
    manifest && 'package.json',
    hasTeams && 'agents/',
    ...Object.entries(texts).map(([file, text]) => create(file, text) && file),
    ignoreInGit(['node_modules', '.edaha', '.wrangler', SECRETS_FILE]) && '.gitignore',
  ];
  return { written: written.filter((file) => file !== false), hasTeams };
}
