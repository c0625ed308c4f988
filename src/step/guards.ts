// What stands between a call and its tool: the schema, approval, and the record of effects.
import { describeIssues, Fault } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { approved, needsApproval } from './approval.ts';
import type { CallContext, Produced, Tool } from './call.ts';
import { type Gate, runOutside, settledOnce } from './effects.ts';

export async function runGuarded(name: string, tool: Tool, rendered: JsonObject, call: CallContext): Promise<Produced> {
  const asks = needsApproval(call.step.frame.agent, name, tool);
  const changes = tool.outside?.readOnly === false;
  const given = (asks || changes) && !call.lenient ? settledOnce(call, 'arguments', () => rendered) : rendered;
  const parsed = await tool.schema.safeParseAsync(given);
  if (!parsed.success) throw new Fault(`Bad arguments for ${name}: ${describeIssues(parsed.error)}`);

  const gate: Gate = (run, history) => (asks ? approved(name, tool, parsed.data, call, run, history) : run());
  const run = async (context = call) => tool.run(parsed.data, context);
  return tool.outside ? runOutside({ name, args: given, changes, run, gate }, call) : gate(run);
}
