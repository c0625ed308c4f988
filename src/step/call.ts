// The one vocabulary that models and `steps` share.
import type * as z from 'zod';
import type { JsonObject } from '../json.ts';
import type { Scope } from '../values/names.ts';
import type { StepContext } from './context.ts';
import type { Result } from './entries.ts';

export interface Call {
  /** `TURN.POSITION`. */
  id: string;
  tool: string;
  args: JsonObject;
  /** Its `as`, or r1, r2… */
  name: string;
  when?: string | undefined;
  optional?: boolean;
}

export interface CallContext {
  step: StepContext;
  id: string;
  name: string;
  /** The stored results that the call names, with `input` and `prompt`. */
  scope: Scope;
  /** A model wrote the call, so a `{{ … }}` that means nothing here stays as typed. */
  lenient: boolean;
  /** The name of the failed call whose work this one does another way. */
  replaces?: unknown;
  /** For a tool that is `outside`. */
  idempotencyKey?: string | undefined;
}

export type Produced = Omit<Result, 'tool' | 'name' | 'skipped'>;

/**
 * `run` may be called again, in a later step, until it has given a result. It throws a Fault for the model to read, or
 * PARKED to wait for children or a person.
 */
export interface Tool<Args = JsonObject> {
  description: string;
  schema: z.ZodType<Args>;
  /** Arguments that are the names of stored results. */
  names?: string[];
  /** Arguments that the tool renders itself. In `steps`, all the others are rendered for it. */
  templates?: string[];
  /** It works on the workspace or has side effects, so such calls in one reply keep their order. */
  ordered?: true;
  /** It is an MCP server's or the user's own. */
  outside?: { readOnly: boolean; approval?: boolean | undefined };
  run(args: Args, call: CallContext): Promise<Produced> | Produced;
}

export const PARKED = new Error('parked');

export const isBackground = ({ tool, args }: Call): boolean => tool === 'Agent' && args.run_in_background === true;

/** Gives each call its id and name. Unnamed results are numbered over all of a node's calls. */
export function numbered<Given extends Pick<Call, 'tool' | 'args'>>(turns: Given[][]): (Given & Call)[][] {
  let count = 0;
  return turns.map((calls, turn) =>
    calls.map((call, position) => {
      count++;
      return {
        ...call,
        id: `${turn}.${position}`,
        name: typeof call.args.as === 'string' ? call.args.as : `r${count}`,
      };
    }),
  );
}
