import type { infer as Infer } from 'zod';
import type { Json, JsonObject } from '../json.ts';
import type { Rule } from './rules.ts';
import type * as forms from './schemas.ts';

/** Named fields, each a JSON Schema. A field with no `default` is required. */
export type Fields = Record<string, JsonObject>;

/** `budget` is in US dollars. */
export type Limits = Required<Infer<typeof forms.Limits>>;

/** One tool call written in a file. `args` holds `as` and `each` too, as a model would send them. */
export interface StepCall {
  tool: string;
  args: JsonObject;
  /** A Liquid condition. */
  when?: string;
  optional: boolean;
}

export interface Schedule {
  cron: string;
  timezone: string;
  prompt?: string;
  input?: JsonObject;
}

/** `{slack: C0123}` is `{channel: 'slack', to: 'C0123'}`. */
export interface Destination {
  channel: string;
  to: string;
}

export interface McpServer {
  name: string;
  url: string;
  /** Values may hold `${SECRET_NAME}`, filled in only when a request is made. */
  headers: Record<string, string>;
}

/** Something that can run as a node: an agent file, a skill as a root or a fork, or the built-in `main`. Plain JSON. */
export interface Agent {
  /** A skill's is `/name`. */
  name: string;
  description: string;
  /** Relative to the agents folder. */
  file: string;
  team: string;
  /** The system prompt; with `steps`, the answer's template. */
  body: string;
  /** An alias, a full id or `inherit`. */
  model: string;
  fallbackModel: string[];
  effort?: Infer<typeof forms.Effort>;
  maxTokens: number;
  maxTurns: number;
  cacheTtl?: '5m' | '1h';
  /** The tools that exist here, after `disallowedTools` and `permissionMode`. MCP entries may end in `__*`. */
  tools: string[];
  /** Names and `mcp__…*` patterns to withhold from what MCP servers list. */
  disallowedTools: string[];
  /** `tools` was omitted: `WebFetch` opens only addresses that the node has seen. */
  toolsByOmission: boolean;
  /** `Agent` comes only by omission, so the agent has it only as a root. */
  delegatesOnlyAsRoot: boolean;
  /** Tools that the file asks for and edaha lacks. */
  missingTools: string[];
  /** The agents that `Agent` reaches. */
  children: string[];
  /** The skills that `Skill` lists, where they are not simply those of its team. */
  offeredSkills?: string[];
  /** Skills to put in the system prompt whole. */
  preloadedSkills: string[];
  /** The CLAUDE.md text that applies to it. */
  instructions?: string;
  initialPrompt?: string;
  permissionMode: Infer<typeof forms.PermissionMode>;
  mcpServers: McpServer[];
  input: Fields;
  output?: Fields;
  /** Groups in order; the calls of a group run together. */
  steps?: StepCall[][];
  produces: string[];
  /** Seconds. */
  cache?: number;
  limits: Partial<Limits>;
  schedule: Schedule[];
  deliver: Destination[];
  /** Whole tools. Its patterns are among `rules`. */
  approve: string[];
  /** The patterns and hooks of its file, and the rules of its team's settings. */
  rules?: Rule[];
  /** Its file names no tools, so it keeps to the patterns of the agent that starts it. */
  inheritsTools?: true;
  handoff: boolean;
  fold: boolean;
}

export interface Skill {
  name: string;
  description: string;
  /** Its SKILL.md, relative to the agents folder. */
  file: string;
  team: string;
  body: string;
  /** Names for positional arguments. */
  arguments: string[];
  argumentHint?: string;
  modelInvocable: boolean;
  userInvocable: boolean;
  /** `context: fork`: it runs as a child, the agent `/name`, and not in its caller's context. */
  fork: boolean;
  /** The agent whose prompt, model and tools it has as a root or a fork. */
  agent?: string;
  allowedTools: string[];
  /** It has `tools`, so its patterns also confine an agent that loads it. */
  confines: boolean;
  /** Bundled files, by their path within the skill's folder. */
  files: Record<string, string>;
  /** The skill as a node of its own: a root, or a fork. */
  definition: Agent;
}

export interface Problem {
  file: string;
  line: number;
  severity: 'error' | 'warning';
  message: string;
}

/** A file that gave no definition. It is kept so that whoever asks for it is told why. */
export interface Unloaded {
  /** A skill's is `/name`. */
  name: string;
  file: string;
  team: string;
}

export interface Library {
  /** The agent files, by name. */
  agents: Map<string, Agent>;
  skills: Map<string, Skill>;
  /** From the settings that hold for every agent. */
  rules: Rule[];
  problems: Problem[];
  /** Files too broken to load, each with an error in `problems`. */
  broken: Unloaded[];
  /** Markdown files that were not taken for agents. */
  notes: Unloaded[];
  /** `main` and Claude Code's own sub-agents, less those that a file defines. */
  builtIn: Map<string, Agent>;
}

/** What a node is asked to do. */
export interface Task {
  prompt: string;
  input: Record<string, Json>;
}
