import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { type JsonObject, parseJson } from '../json.ts';
import { watched } from '../local/worker/stuck.ts';
import type { Produced, Tool } from '../step/call.ts';
import { headOf } from '../values/preview.ts';
import { until } from '../waiting.ts';
import { mayBeRounded, parseExactly } from './long-ids.ts';
import { isKnownFailure, type Sent } from './outcome.ts';
import { LONGEST_CALL_MS, withoutName } from './outside.ts';
import { type Conceal, concealer, withNotes } from './secrets.ts';
import { recordingFetches } from './user-fetch.ts';
import { ToolRefusal, type UserTool } from './user-tool.ts';

const LONGEST_ERROR = 2000;

/** A BigInt is a number where that is exact, and otherwise its digits in text. */
const withoutBigInt = (value: unknown) =>
  typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value);

/** The schema is the user's code too, with its patterns and refinements. */
const schemaOf = ({ name, input }: UserTool) =>
  z.custom<JsonObject>().transform(async (given, context) => {
    const args = withoutName(given);
    const call = { tool: name, run: null, args: JSON.stringify(args) };
    const { data, error } = await watched(call, () => parseExactly(input, args));
    for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
    return data ?? z.NEVER;
  });

function producedBy({ name, readOnly }: UserTool, given: unknown, conceal: Conceal): Produced {
  const doubts: string[] = [];
  try {
    const text = JSON.stringify(given, (_key, value: unknown) => {
      if (mayBeRounded(value)) doubts[0] = `${name} gave a number too long to be exact; give ids as text or BigInt`;
      return withoutBigInt(value);
    });
    const value = conceal(parseJson(text ?? 'null'));
    const notes = [...doubts, ...(conceal.notes() ?? [])];
    return { value, ...(notes.length > 0 && { notes }), ...(doubts[0] && { note: doubts[0] }) };
  } catch (error) {
    const note = `${name} ran, but its result is not JSON: ${conceal(messageOf(error))}`;
    return readOnly ? { error: note } : { value: null, note, notes: [note] };
  }
}

export function userTool(tool: UserTool): Tool<Record<string, unknown>> {
  const { name, description, readOnly = false, approval } = tool;
  return {
    description,
    schema: schemaOf(tool),
    outside: { readOnly, approval },
    ...(!readOnly && { ordered: true }),
    run(args, { step, idempotencyKey }) {
      const { env, job } = step;
      // The key stands for the arguments as they were written, and is the same for every try of them.
      return watched({ tool: name, run: job.run, args: idempotencyKey! }, async () => {
        const conceal = concealer(env);
        const signal = AbortSignal.any([step.signal, AbortSignal.timeout(LONGEST_CALL_MS)]);
        const { EDAHA_LOCAL: _own, ...bindings } = env;
        const context = { idempotencyKey: idempotencyKey!, signal, env: bindings, runId: job.run, agent: job.agent };
        const requests: Sent[] = [];
        try {
          signal.throwIfAborted();
          const given = await until(
            signal,
            recordingFetches(requests, async () => tool.run(args, context)),
          );
          return producedBy(tool, given, conceal);
        } catch (error) {
          if (signal.aborted) throw signal.reason;
          const cause = headOf(conceal(messageOf(error)), LONGEST_ERROR);
          if (error instanceof ToolRefusal) return { error: cause, gaps: [], notes: conceal.notes() };
          if (readOnly || isKnownFailure(error, requests))
            return { error: `${name} failed: ${cause}`, notes: conceal.notes() };
          throw new Error(withNotes(cause, conceal));
        }
      });
    },
  };
}
