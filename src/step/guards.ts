// What stands between a call and its tool: the schema, approval, and the record of effects.
import { describeIssues, Fault, isFault, messageOf } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { approved, needsApproval } from './approval.ts';
import type { CallContext, Produced, Tool } from './call.ts';
import { earlierOutcome, idempotencyKeyOf, runOnce, settledOnce } from './effects.ts';

/** Something outside that only reads has failed, and the answer will lack what it would have given. */
function failedRead(name: string, error: unknown, { step }: CallContext): Produced {
  if (isFault(error) || step.signal.aborted) throw error;
  const text = `${name} failed: ${messageOf(error)}`;
  return { error: text, gaps: [{ key: name, text }] };
}

export async function runGuarded(name: string, tool: Tool, rendered: JsonObject, call: CallContext): Promise<Produced> {
  const { step } = call;
  const asks = needsApproval(step.frame.agent, name, tool);
  const changes = tool.outside?.readOnly === false;
  const given = (asks || changes) && !call.lenient ? settledOnce(call, 'arguments', () => rendered) : rendered;
  const parsed = await tool.schema.safeParseAsync(given);
  if (!parsed.success) throw new Fault(`Bad arguments for ${name}: ${describeIssues(parsed.error)}`);

  const key = tool.outside && idempotencyKeyOf(name, given, call);
  const plain = async () => tool.run(parsed.data, { ...call, idempotencyKey: key });
  const run = () => {
    if (!key) return plain();
    return changes ? runOnce(step, name, key, plain) : plain().catch((error: unknown) => failedRead(name, error, call));
  };
  const earlier = key && changes ? earlierOutcome(step, name, key) : undefined;
  return earlier ?? (asks ? approved(name, tool, parsed.data, call, run) : run());
}
