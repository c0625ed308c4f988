// What a node is told and given. It is stored with the node's first step, and never changes after.
import type Anthropic from '@anthropic-ai/sdk';
import { hashOf } from '../hash.ts';
import type { Agent, Library } from '../library/definition.ts';
import { domainOf } from '../library/domains.ts';
import { ownSkill, preloadedSkills, skillsFor, startableBy } from '../library/reach.ts';
import type { Deployed } from '../run/deployed.ts';
import { declareTools } from '../tools/index.ts';
import type { ServedTool } from '../tools/mcp/listing.ts';
import { describeOutput, outputSchema } from '../values/output-schema.ts';
import { type Bounds, boundsOf, equipped } from './bounds.ts';
import { converses } from './handoff.ts';
import { systemPrompt } from './prompts.ts';

export interface Frame {
  agent: Agent;
  /** Those that it keeps to and hands down. */
  bounds?: Bounds | undefined;
  /** It was made at the depth limit, which a resume may have raised since. */
  atDeepest?: boolean;
  /** The tools that it may call. */
  callable: string[];
  /** Those of them that MCP servers give. */
  served: ServedTool[];
  system: string;
  tools: Anthropic.ToolUnion[];
  format?: Anthropic.JSONOutputFormat;
  /** For its receipt. */
  notes: string[];
  /** The size of `system`, `tools` and `format`. */
  bytes: number;
}

export interface Place {
  isRoot: boolean;
  atDeepest: boolean;
  timezone: string;
  /** Its parent's. */
  bounds?: Bounds | undefined;
}

export interface Framed {
  frame: Frame;
  hash: string;
  data: string;
}

const RESULT_TOOLS = ['Read', 'Select', 'Return'];

const calendars = new Map<string, Intl.DateTimeFormat>();

/** Such as `2026-03-01 (Asia/Tokyo)`. */
function todayIn(timeZone: string): string {
  if (timeZone === 'UTC') return `${new Date().toISOString().slice(0, 10)} (UTC)`;
  if (!calendars.has(timeZone)) calendars.set(timeZone, new Intl.DateTimeFormat('sv', { timeZone }));
  return `${calendars.get(timeZone)!.format(Date.now())} (${timeZone})`;
}

function build(world: Deployed, given: Agent, place: Place, served: ServedTool[]): Frame {
  const { isRoot, atDeepest } = place;
  const { library } = world;
  const bounds = boundsOf(given, place.bounds);
  const agent = equipped(world, given, served, bounds);
  const isHeldToPlan = place.bounds?.readOnly === true && given.permissionMode !== 'plan';
  const talks = converses(agent, isRoot);
  const delegates = startableBy(agent, isRoot).length > 0;
  const isUseless = (tool: string) =>
    (tool === 'Agent' && (!delegates || atDeepest)) ||
    (tool === 'Skill' && !agent.steps && !skillsFor(library, agent).length);
  const own = agent.tools.filter((tool) => !isUseless(tool) && !domainOf(tool));
  const carried = [ownSkill(library, agent), ...preloadedSkills(library, agent)];
  const readsBundles =
    carried.some((skill) => skill && Object.keys(skill.files).length > 0) && !agent.disallowedTools.includes('Skill');
  if (agent.tools.length && readsBundles) own.push('Skill');
  const callable = own.length ? [...new Set([...own, ...RESULT_TOOLS])] : talks ? ['Return'] : [];
  const notes = [
    ...(delegates && atDeepest ? ['Agent was withheld at the depth limit'] : []),
    ...(isHeldToPlan ? ['read-only, as an agent above it is in plan mode'] : []),
    ...(agent.missingTools.length ? [`missing tools: ${agent.missingTools.join(', ')}`] : []),
  ];
  if (agent.steps) return { agent, bounds, atDeepest, callable, served, system: '', tools: [], notes, bytes: 0 };
  const schema = agent.output && outputSchema(agent.output);
  const sent = {
    system: systemPrompt(library, agent, {
      storesResults: own.length > 0,
      atDepthLimit: delegates && atDeepest,
      talks,
      isHeldToPlan: isHeldToPlan && given.tools.length > 0,
      // A child with no tools has all that it needs in its task, and a cached answer must outlast the day.
      today: own.length > 0 || (isRoot && !agent.cache) ? todayIn(place.timezone) : undefined,
      outputInWords: agent.output && !schema ? describeOutput(agent.output) : undefined,
    }),
    tools: declareTools(world, agent, callable, served),
    ...(schema && { format: { type: 'json_schema' as const, schema } }),
  };
  return { agent, bounds, atDeepest, callable, served, ...sent, notes, bytes: Buffer.byteLength(JSON.stringify(sent)) };
}

function sealed(frame: Frame): Framed {
  const data = JSON.stringify(frame);
  return { frame, data, hash: hashOf(data) };
}

const builtFor = new WeakMap<Library, Map<string, Framed>>();

/** Built once an isolate and day, as a fan-out shares it a thousand times. What servers list may change. */
export function frameFor(world: Deployed, agent: Agent, place: Place, served: ServedTool[] = []): Framed {
  if (served.length) return sealed(build(world, agent, place, served));
  const built = builtFor.get(world.library) ?? new Map<string, Framed>();
  builtFor.set(world.library, built);
  const key = `${todayIn(place.timezone)} ${place.isRoot} ${place.atDeepest} ${JSON.stringify(place.bounds)} ${agent.name}`;
  if (!built.has(key)) built.set(key, sealed(build(world, agent, place, served)));
  return built.get(key)!;
}
