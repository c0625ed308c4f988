// What a user writes to give agents a tool of their own.
import type * as z from 'zod';
import { Fault } from '../errors.ts';
import { isObject } from '../json.ts';
import { BUILT_IN_TOOLS, toolNamed } from '../library/grants.ts';

export interface ToolContext {
  /** The same each time this call is tried, and for no other call. Pass it to the service that you change. */
  idempotencyKey: string;
  /** Aborts on a cancel, or when the call runs out of time. */
  signal: AbortSignal;
  /** The Worker's secrets, settings and bindings. */
  env: Record<string, unknown>;
  runId: string;
  agent: string;
}

export interface UserTool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** It changes nothing, so it needs no approval and may be run again. */
  readOnly?: boolean;
  /** `true` always asks and `false` waives it. By default, a tool that is not read-only asks. */
  approval?: boolean;
  /** Gives anything that JSON can hold. The message of what it throws is shown to the model. */
  run(args: z.output<Input>, context: ToolContext): unknown;
}

export const defineTool = <Input extends z.ZodObject>(tool: UserTool<Input>): UserTool<Input> => tool;

function faultIn(tool: UserTool): string | undefined {
  const { name, description, input, readOnly = false, approval = false } = tool;
  if (!/^[A-Za-z][\w-]{0,63}$/.test(name)) return 'needs a name of up to 64 letters, digits, _ and -';
  if (BUILT_IN_TOOLS.includes(toolNamed(name)) || /^(mcp__|web_search$)/.test(name)) return 'has a built-in name';
  if (typeof description !== 'string' || !description.trim()) return 'needs a description';
  if (!isObject(input?.shape)) return 'needs an input made with z.object({…})';
  if ('as' in input.shape) return 'has an input "as", which is kept for naming its result';
  if (typeof readOnly !== 'boolean' || typeof approval !== 'boolean')
    return 'takes true or false for readOnly and approval';
  return typeof tool.run === 'function' ? undefined : 'needs a run function';
}

/** Nothing type-checks a tools.ts on its way here. */
export function checkedTools(tools: UserTool[]): Map<string, UserTool> {
  if (!Array.isArray(tools) || tools.some((tool) => typeof tool?.name !== 'string'))
    throw new Fault('The tools must be a list, each made with defineTool({name, …}).', 'bad_definitions');
  const byName = new Map<string, UserTool>();
  for (const tool of tools) {
    const fault = byName.has(tool.name) ? 'is defined twice' : faultIn(tool);
    if (fault) throw new Fault(`The tool "${tool.name}" ${fault}.`, 'bad_definitions');
    byName.set(tool.name, tool);
  }
  return byName;
}
