// What a user writes to give agents a tool of their own. Their editor reads this file, so it imports nothing of ours.
import type * as z from 'zod';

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
  /** Gives anything that JSON can hold, or BigInt. The message of what it throws is shown to the model. */
  run(args: z.output<Input>, context: ToolContext): unknown;
}

export const defineTool = <Input extends z.ZodObject>(tool: UserTool<Input>): UserTool<Input> => tool;

/** A rule's "no". The call had no effect, whatever it has sent, and leaves nothing missing from the run. */
export class ToolRefusal extends Error {
  override name = 'ToolRefusal';
}
