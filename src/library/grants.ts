// From the tool names that a file writes to the tools that its agent has.
import { CALLS, WORKSPACE_TOOLS } from './calls.ts';
import type { Agent } from './definition.ts';
import { domainOf } from './domains.ts';
import { nearest, suggestion } from './nearest.ts';
import { asToolName, Names } from './schemas.ts';
import { field, type Source } from './source.ts';

export const BUILT_IN_TOOLS = Object.keys(CALLS);
export const DEFAULT_TOOLS = [...WORKSPACE_TOOLS, 'Skill', 'WebSearch', 'WebFetch', 'Agent'];
export const WRITING_TOOLS = ['Write', 'Edit', 'MultiEdit', 'Bash'];

const ALIASES = new Map([
  ['Task', 'Agent'],
  ['SlashCommand', 'Skill'],
]);

/** Claude Code has these, so they are no slip of the pen. */
const CLAUDE_CODE_ONLY = /^(Todo|Notebook|Task|Kill|Cron|Team|Enter|Exit|Bash)[A-Z]|^(LSP|Monitor|Workflow)$/;

/** `Agent(a, b)` is the tool `Agent` with the scope `a, b`. */
export interface Grant {
  tool: string;
  scope?: string;
}

export function toolNamed(name: string): string {
  if (!name.startsWith('mcp__')) return ALIASES.get(name) ?? name;
  return asToolName(/^mcp__.*(__|\*)/.test(name) ? name : `${name}__*`);
}

export function grantOf(entry: string): Grant {
  const [, name = entry, scope] = /^(.+?) ?\((.*?)\)?$/s.exec(entry) ?? [];
  return { tool: toolNamed(name), scope: scope?.trim() === '*' ? undefined : scope };
}

export const readGrants = (source: Source, key: string): Grant[] | undefined => field(source, key, Names)?.map(grantOf);

export const namesInScope = (grants: Grant[], tool: string): string[] =>
  grants.flatMap((grant) => (grant.tool === tool && grant.scope ? Names.parse(grant.scope) : []));

export const covers = (pattern: string, tool: string) =>
  pattern.endsWith('*') ? tool.startsWith(pattern.slice(0, -1)) : pattern === tool;

export const isAmong = (tool: string, patterns: string[]): boolean => patterns.some((pattern) => covers(pattern, tool));

export const isServed = (tool: string, { mcpServers }: Pick<Agent, 'mcpServers'>): boolean =>
  mcpServers.some(({ name }) => tool.startsWith(`mcp__${name}__`));

/** `Agent(a)` withholds one child and not the tool; any other scope withholds the whole tool. */
export function withheldTools(denied: Grant[]): string[] {
  return restricted(denied.filter(({ tool, scope }) => tool !== 'Agent' || !scope));
}

/** A restriction on Edit holds for MultiEdit too. */
export const restricted = (grants: Grant[]): string[] => [
  ...new Set(grants.flatMap(({ tool }) => (tool === 'Edit' ? [tool, 'MultiEdit'] : tool))),
];

export const without = (tools: string[], withheld: string[]): string[] =>
  [...new Set(tools)].filter((tool) => !isAmong(tool, withheld));

export const slipFor = (tool: string, known: string[]) =>
  CLAUDE_CODE_ONLY.test(tool) ? undefined : nearest(tool, known);

/** One warning for all that a file asks for in vain. A capitalised name a slip away from a real tool is an error. */
function reportMissing(source: Source, key: string, missing: string[], known: string[]): void {
  const absent: string[] = [];
  for (const tool of missing) {
    const meant = slipFor(tool, known);
    if (meant && /^[A-Z]/.test(tool)) source.error([key], `Unknown tool "${tool}". Did you mean "${meant}"?`);
    else absent.push(meant ? `${tool} (did you mean "${meant}"?)` : tool);
  }
  if (!absent.length) return;
  const remedy = absent.some((tool) => tool.startsWith('mcp__'))
    ? 'Give the address of each MCP server under "mcpServers".'
    : 'Remove the name, or supply the tool through "mcpServers" or as a tool of your own.';
  source.warn([key], `No such tool here: ${absent.join(', ')}. The agent runs without, and is told so. ${remedy}`);
}

/** A slip in a list that restricts would leave the real tool unrestricted. */
export function checkRestriction(source: Source, key: string, tools: string[], known: string[]): void {
  for (const tool of tools.filter((name) => !known.includes(name) && !name.startsWith('mcp__'))) {
    const meant = slipFor(tool, [...known, ...ALIASES.keys()]);
    if (meant || key === 'approve') {
      source.error(
        [key],
        `Unknown tool "${tool}" in "${key}" restricts nothing. ${suggestion(tool, meant ? [meant] : known)}`,
      );
    }
  }
}

/** Only a server knows its tools, but a slip in its own name shows here. */
export function checkServerNames(source: Source, key: string, tools: string[], { mcpServers }: Agent): void {
  for (const tool of tools.filter((name) => !isServed(name, { mcpServers }))) {
    const server = /^mcp__([^*]+?)__/.exec(tool)?.[1] ?? '';
    const meant = nearest(
      server,
      mcpServers.map(({ name }) => name),
    );
    if (meant) source.error([key], `"${tool}" in "${key}" restricts nothing. Did you mean the server "${meant}"?`);
  }
}

/** Sorts the tools that a file asks for under `key` into those it gets and those that do not exist here. */
export function grant(source: Source, key: string, asked: string[], agent: Agent, known: string[]): Agent {
  const withheld = [...agent.disallowedTools, ...(agent.permissionMode === 'plan' ? WRITING_TOOLS : [])];
  const wanted = without(asked, isAmong('WebFetch', withheld) ? [...withheld, 'WebFetch*'] : withheld);
  const missing = wanted.filter((tool) => !known.includes(tool) && !isServed(tool, agent) && !domainOf(tool));
  reportMissing(source, key, missing, known);
  const tools = wanted.filter((tool) => !missing.includes(tool));
  return { ...agent, tools, missingTools: [...new Set([...agent.missingTools, ...missing])] };
}

export const serverTools = ({ mcpServers }: Agent): string[] => mcpServers.map(({ name }) => `mcp__${name}__*`);
