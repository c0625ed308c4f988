// What a node is told and given. It is stored with the node's first step, and never changes after.
import type Anthropic from '@anthropic-ai/sdk';
import { hashOf } from '../hash.ts';
import type { Agent, Library } from '../library/definition.ts';
import { ownSkill, preloadedSkills, skillsFor } from '../library/reach.ts';
import { declareTools } from '../tools/index.ts';
import { outputSchema } from '../values/output-schema.ts';
import { systemPrompt } from './prompts.ts';

export interface Frame {
  agent: Agent;
  /** The tools that it may call. */
  callable: string[];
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
}

export interface Framed {
  frame: Frame;
  hash: string;
  data: string;
}

const RESULT_TOOLS = ['Read', 'Select', 'Return'];

function build(library: Library, agent: Agent, { isRoot, atDeepest }: Place): Frame {
  const delegates =
    agent.tools.includes('Agent') && agent.children.length > 0 && (isRoot || !agent.delegatesOnlyAsRoot);
  const isUseless = (tool: string) =>
    (tool === 'Agent' && (!delegates || atDeepest)) ||
    (tool === 'Skill' && !agent.steps && !skillsFor(library, agent).length);
  const own = agent.tools.filter((tool) => !isUseless(tool));
  const carried = [ownSkill(library, agent), ...preloadedSkills(library, agent)];
  const readsBundles =
    carried.some((skill) => skill && Object.keys(skill.files).length > 0) && !agent.disallowedTools.includes('Skill');
  if (agent.tools.length && readsBundles) own.push('Skill');
  const callable = own.length ? [...new Set([...own, ...RESULT_TOOLS])] : [];
  const notes = [
    ...(delegates && atDeepest ? ['Agent was withheld at the depth limit'] : []),
    ...(agent.missingTools.length ? [`missing tools: ${agent.missingTools.join(', ')}`] : []),
  ];
  if (agent.steps) return { agent, callable, system: '', tools: [], notes, bytes: 0 };
  const sent = {
    system: systemPrompt(library, agent, callable, delegates && atDeepest),
    tools: declareTools(library, agent, callable),
    ...(agent.output && { format: { type: 'json_schema' as const, schema: outputSchema(agent.output) } }),
  };
  return { agent, callable, ...sent, notes, bytes: Buffer.byteLength(JSON.stringify(sent)) };
}

export function sealed(frame: Frame): Framed {
  const data = JSON.stringify(frame);
  return { frame, data, hash: hashOf(data) };
}

const built = new Map<string, Framed>();

/** Built once an isolate, as a fan-out shares it a thousand times. */
export function frameFor(library: Library, agent: Agent, place: Place): Framed {
  const key = `${place.isRoot} ${place.atDeepest} ${agent.name}`;
  if (!built.has(key)) built.set(key, sealed(build(library, agent, place)));
  return built.get(key)!;
}
