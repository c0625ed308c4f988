import { readFileSync } from 'node:fs';
import { Fault, type FaultCode, isFault } from '../errors.ts';
import { packaged } from '../local/package.ts';
import { readySpareHost } from '../local/spare.ts';
import { type Command, listing } from './command.ts';
import { tell } from './output.ts';

/** Each is loaded only when it is asked for. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<{ default: Command }>]> = {
  init: ['Make a project', () => import('./commands/init.ts')],
  run: ['Run an agent, a skill or a prompt, and print the report', () => import('./commands/run.ts')],
  dev: ['Serve the web page and the HTTP API on this machine', () => import('./commands/dev.ts')],
  deploy: ['Deploy to Cloudflare', () => import('./commands/deploy.ts')],
  check: ['Find mistakes in agent files', () => import('./commands/check.ts')],
  agents: ['List the agents and skills', () => import('./commands/agents.ts')],
  feed: ['Show a feed as an agent gets it', () => import('./commands/feed.ts')],
  runs: ['List runs', () => import('./commands/runs.ts')],
  show: ['Show a run, or wait for it', () => import('./commands/show.ts')],
  answer: ["Answer a run's question, or approve a call", () => import('./commands/answer.ts')],
  cancel: ['Stop a run', () => import('./commands/cancel.ts')],
  resume: ['Redo what a run left unfinished', () => import('./commands/resume.ts')],
  delete: ['Delete runs, with all that they stored', () => import('./commands/delete.ts')],
  discord: ['Register the slash command with Discord', () => import('./commands/discord.ts')],
  pin: ["Write a run's calls as steps, in a draft", () => import('./commands/pin.ts')],
  eval: ["Run a team's cases, and grade them", () => import('./commands/eval.ts')],
  compare: ['Say whether two evals differ', () => import('./commands/compare.ts')],
  audit: ['Judge each sub-agent from recorded runs, and write a plan', () => import('./commands/audit.ts')],
};

const HELP = `edaha runs trees of Claude sub-agents, written as Markdown files.

Usage: edaha COMMAND [options]

${listing(Object.entries(COMMANDS).map(([name, [summary]]) => [name, summary]))}

\`edaha COMMAND --help\` describes one; \`edaha --version\` prints the version.
Exit codes: 0 done, 1 failed, 2 bad usage or definitions, 3 partial, 4 a conflict in --out.`;

const BAD_USAGE: FaultCode[] = ['invalid', 'bad_definitions', 'not_found', 'too_large', 'conflict'];

async function main([name, ...argv]: string[]): Promise<number | void> {
  if (name === 'help' && argv[0]) return main([argv[0], '--help']);
  if (name === undefined || ['help', '--help', '-h'].includes(name)) return console.log(HELP);
  if (name === '--version' || name === '-v') {
    return console.log((JSON.parse(readFileSync(packaged('package.json'), 'utf8')) as { version: string }).version);
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    throw new Fault(`There is no command "${name}". The commands are ${Object.keys(COMMANDS).join(', ')}.`);
  }
  if (name === 'run' && !argv.some((word) => /^(--url|--help|-h)\b/.test(word))) readySpareHost();
  return (await COMMANDS[name]![1]()).default(name, argv);
}

function explain(error: unknown): number {
  // The system's own messages, as for a missing file, name the cause and the path.
  if (!isFault(error) && !(error instanceof Error && 'syscall' in error)) throw error;
  tell(`edaha: ${error.message}`);
  return isFault(error) && BAD_USAGE.includes(error.code) ? 2 : 1;
}

// A reader such as `head` may stop early.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}
process.exitCode = (await main(process.argv.slice(2)).catch(explain)) ?? 0;
