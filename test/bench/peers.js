// The peers as runtimes to measure. Their code and packages are in peers/, which only child processes load.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { MODELS } from '../../src/library/models.ts';
import { sandbox } from './isolation.js';
import { BENCH_AGENTS, NEWS_AGENTS } from './jobs.js';
import { startRemote } from './remote.js';

const FOLDER = join(import.meta.dirname, 'peers');

const SETTINGS = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS: '2000',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
  DISABLE_TELEMETRY: '1',
  LANGCHAIN_TRACING_V2: 'false',
  LANGSMITH_TRACING: 'false',
};

export function installPeers() {
  if (existsSync(join(FOLDER, 'node_modules/.package-lock.json'))) return;
  console.log('Installing the peers, once. --no-peers goes without them.');
  execSync('npm ci --ignore-scripts', { cwd: FOLDER, stdio: 'inherit' });
}

export const peerVersions = () => JSON.parse(readFileSync(join(FOLDER, 'package.json'), 'utf8')).dependencies;

/** The files that edaha runs, read here so that no peer's time includes reading them. */
function modelDrivenAgents() {
  const files = readdirSync(BENCH_AGENTS).map((file) => join(BENCH_AGENTS, file));
  const agents = [...files, join(NEWS_AGENTS, 'news-translator.md')].flatMap((file) => {
    const [, frontmatter, prompt] = readFileSync(file, 'utf8').split(/^---\r?\n/m);
    const { name, description, model, tools, steps } = parse(frontmatter);
    if (steps) return [];
    const children = /Agent\((.*)\)/.exec(tools)?.[1].split(', ') ?? [];
    return [[name, { description, prompt, model: MODELS[model].id, children, fetches: tools.includes('WebFetch') }]];
  });
  return Object.fromEntries(agents);
}

const args = [JSON.stringify(modelDrivenAgents())];

const warm = (name, file) => async (bench) => ({
  name,
  ...(await startRemote(join(FOLDER, file), { args, ...sandbox(bench, SETTINGS) })),
});

export const aiSdk = warm('AI SDK', 'ai-sdk.js');
export const claudeAgentSdk = warm('Claude Agent SDK', 'claude-agent-sdk.js');
export const langGraph = warm('LangGraph, coded by hand', 'langgraph.js');

/** Each run is a new process. It has Node's compile cache, as edaha's command does. */
export function langGraphProcess(bench) {
  const place = sandbox(bench, { ...SETTINGS, NODE_COMPILE_CACHE: 'compile-cache' });
  return {
    name: 'LangGraph, coded by hand',
    async run(request) {
      const peer = await startRemote(join(FOLDER, 'langgraph.js'), { args, ...place });
      return peer.run(request).finally(() => peer.close());
    },
    close() {},
  };
}
