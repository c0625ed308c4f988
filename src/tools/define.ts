import { Fault } from '../errors.ts';
import { isObject } from '../json.ts';
import { BUILT_IN_TOOLS, toolNamed } from '../library/grants.ts';
import type { UserTool } from './user-tool.ts';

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
