import * as z from 'zod';
import { Fault, messageOf } from '../errors.ts';
import { type JsonObject, parseJson } from '../json.ts';
import type { Tool } from '../step/call.ts';
import { until } from '../waiting.ts';
import type { UserTool } from './user-tool.ts';
import { LONGEST_CALL_MS, withoutName } from './outside.ts';
import { concealer } from './secrets.ts';

export function userTool(tool: UserTool): Tool<Record<string, unknown>> {
  const { description, input, readOnly = false, approval } = tool;
  return {
    description,
    schema: z.preprocess((args) => withoutName(args as JsonObject), input),
    outside: { readOnly, approval },
    ...(!readOnly && { ordered: true }),
    async run(args, { step, idempotencyKey }) {
      const { env, job } = step;
      const conceal = concealer(env);
      const signal = AbortSignal.any([step.signal, AbortSignal.timeout(LONGEST_CALL_MS)]);
      const context = { idempotencyKey: idempotencyKey!, signal, env: { ...env }, runId: job.run, agent: job.agent };
      const work = async () => tool.run(args, context);
      const given = await until(signal, work()).catch((error: unknown) => {
        throw signal.aborted ? signal.reason : new Fault(conceal(`${tool.name} failed: ${messageOf(error)}`));
      });
      try {
        return { value: conceal(parseJson(JSON.stringify(given) ?? 'null')) };
      } catch (error) {
        return { value: null, note: `It ran, but its result is not JSON: ${messageOf(error)}` };
      }
    },
  };
}
