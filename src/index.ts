// `edaha`: the engine, for a Worker's entry and for tools.
import { consume, type Group } from './dispatch/queue.ts';
import type { Env } from './env.ts';
import { createApp } from './http/app.ts';
import { isControl, obey } from './local/worker/control.ts';
import { supplyTools } from './run/deployed.ts';
import { onMinute } from './schedules/trigger.ts';
import type { UserTool } from './tools/user-tool.ts';

export { defineTool, type ToolContext, ToolRefusal, type UserTool } from './tools/user-tool.ts';

/** A Worker's handlers. Its agents may name these tools. */
export function edaha({ tools = [] }: { tools?: UserTool[] } = {}): ExportedHandler<Env, Group> {
  supplyTools(tools);
  const app = createApp();
  return {
    fetch: async (request, env, context) =>
      (await isControl(request, env)) ? obey(request, env) : app.fetch(request, env, context),
    queue: consume,
    scheduled: onMinute,
  };
}
