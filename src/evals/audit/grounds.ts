// What earns a sub-agent a context of its own. Each rule gives its evidence, or nothing.
import { median } from 'simple-statistics';
import { count } from '../../format.ts';
import { WORKSPACE_TOOLS } from '../../library/calls.ts';
import type { Agent, Library } from '../../library/definition.ts';
import { whyNotInto } from '../../library/fold.ts';
import { WRITING_TOOLS } from '../../library/grants.ts';
import type { Hop } from './hops.ts';
import { HEAVY_RATIO, HEAVY_SHARE, HEAVY_TOKENS, USUALLY } from './thresholds.ts';

const WEB_TOOLS = ['WebFetch', 'WebSearch'];
const HARMLESS_TOOLS = new Set([
  ...WORKSPACE_TOOLS,
  ...WEB_TOOLS,
  'Agent',
  'Skill',
  'Select',
  'Return',
  'AskUserQuestion',
]).difference(new Set(WRITING_TOOLS));

const sentences = (candidates: (string | false | undefined)[]) => candidates.filter(Boolean) as string[];

const within = (some: Hop[], hops: Hop[]) => `In ${some.length} of ${count(hops.length, 'start')}`;

/** Why no record could argue for another shape. */
export function fixedGrounds({ steps, handoff }: Agent, hops: Hop[]): string[] {
  const talks = hops.filter(({ detail }) => detail?.turns.slice(1).some(({ said }) => said.length > 0));
  return sentences([
    steps && 'It is steps, and makes no model call.',
    handoff && 'With handoff it answers the person itself, so its caller spends no call on retelling.',
    handoff && talks.length > 0 && `${within(talks, hops)} it held a conversation over several turns.`,
  ]);
}

/** Separate permissions or ownership. */
export function groundsInFiles(library: Library, agent: Agent, caller: Agent): string[] {
  const onlyCallers = caller.tools.filter((tool) => !HARMLESS_TOOLS.has(tool) && !agent.tools.includes(tool));
  const readsWeb = ({ tools }: Agent) => WEB_TOOLS.some((tool) => tools.includes(tool));
  const servers = agent.mcpServers.filter(({ url }) => !caller.mcpServers.some((own) => own.url === url));
  return sentences([
    whyNotInto(library, caller, agent),
    readsWeb(agent) &&
      !readsWeb(caller) &&
      onlyCallers.length > 0 &&
      `It reads the web, and keeps that text away from ${caller.name}, which has ${onlyCallers.join(', ')}.`,
    servers.length > 0 &&
      `It holds access that ${caller.name} lacks, to ${servers.map(({ name }) => name).join(', ')}.`,
    agent.team && caller.team && agent.team !== caller.team && `It belongs to another team than ${caller.name}.`,
    agent.cache !== undefined && 'Its answers are cached, which a fold would end.',
  ]);
}

const isHeavy = ({ read, answered }: Hop) => read >= HEAVY_TOKENS && read >= HEAVY_RATIO * answered;

function describeReading(hops: Hop[]): string {
  const about = (field: 'read' | 'answered') => Math.round(median(hops.map((hop) => hop[field])));
  return `read about ${count(about('read'), 'token')} and gave back ${about('answered').toLocaleString('en')}`;
}

export function heavyReading(hops: Hop[]): string[] {
  const heavy = hops.filter(isHeavy);
  return heavy.length >= HEAVY_SHARE * hops.length ? [`${within(heavy, hops)} it ${describeReading(heavy)}.`] : [];
}

export function groundsInRecords(hops: Hop[]): string[] {
  const [parallel, handed] = [hops.filter((hop) => hop.parallel), hops.filter((hop) => hop.handed)];
  const isUsual = (some: Hop[]) => some.length >= USUALLY * hops.length;
  return sentences([
    isUsual(parallel) && `${within(parallel, hops)} it ran beside another agent.`,
    isUsual(handed) && `${within(handed, hops)} it worked on what another agent made, without that agent's reasoning.`,
  ]);
}

/** The same measures, for an agent that meets none of the rules. */
export function lackOfGrounds(hops: Hop[]): string[] {
  const [parallel, handed] = [hops.filter((hop) => hop.parallel), hops.filter((hop) => hop.handed)];
  return [
    `It typically ${describeReading(hops)}, which its caller has room for.`,
    `Of ${count(hops.length, 'start')}, ${parallel.length} ran beside another agent and ${handed.length} worked on what another made.`,
    'Its file shows no separate permissions or ownership.',
  ];
}
