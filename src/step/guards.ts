// What stands between a call and its tool: the schema, permission, approval, and the record of effects.
import { describeIssues, Fault } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { approved, needsApproval } from './approval.ts';
import type { CallContext, Produced, Tool } from './call.ts';
import { type Gate, runOutside, settledOnce } from './effects.ts';
import { checkCall, type CheckedCall, NeedsApproval } from './permissions.ts';

/** `reason` is that of a rule that asks. */
async function attempt(name: string, tool: Tool, rendered: JsonObject, context: CallContext, reason?: string) {
  const asks = reason !== undefined || needsApproval(context.step, name, tool);
  const call: CheckedCall = reason === undefined ? context : { ...context, isApproved: true };
  const changes = tool.outside?.readOnly === false;
  const given = (asks || changes) && !call.lenient ? settledOnce(call, 'arguments', () => rendered) : rendered;
  const parsed = await tool.schema.safeParseAsync(given);
  if (!parsed.success) throw new Fault(`Bad arguments for ${name}: ${describeIssues(parsed.error)}`);
  checkCall(name, tool.outside ? { ...given, ...parsed.data } : parsed.data, call);

  const gate: Gate = (run, history = '') =>
    asks ? approved(name, tool, parsed.data, call, run, reason ? `\n\n${reason}${history}` : history) : run();
  const run = async (within: CallContext = asks ? ({ ...call, isApproved: true } as CheckedCall) : call) =>
    tool.run(parsed.data, within);
  return tool.outside ? runOutside({ name, args: given, changes, asks, run, gate }, call) : gate(run);
}

export async function runGuarded(name: string, tool: Tool, rendered: JsonObject, call: CallContext): Promise<Produced> {
  const { journal, job } = call.step;
  // Once a person has been asked, their answer decides, even if the call would no longer meet the rule.
  const key = `effect:asks ${job.round} ${call.id}` as const;
  try {
    return await attempt(name, tool, rendered, call, journal.get(key) as string | undefined);
  } catch (error) {
    if (!(error instanceof NeedsApproval)) throw error;
    journal.put(key, error.message);
    return attempt(name, tool, rendered, call, error.message);
  }
}
