// The driver for an agent whose calls are written in its file.
import { isFault } from '../errors.ts';
import type { StepCall } from '../library/definition.ts';
import { namesIn, renderReport } from '../values/template.ts';
import { type Answered, conclude, type Conclusion, judge, returnedBy } from './answer.ts';
import { type Call, numbered } from './call.ts';
import { callRunner, plannerOf, scopeOf } from './calls.ts';
import type { StepContext } from './context.ts';
import { missingFrom } from './gaps.ts';
import { rewind } from './rewind.ts';
import { valuesOf } from './stored.ts';

async function finish(step: StepContext, answered: Answered): Promise<Conclusion> {
  return conclude(step, answered, await judge(step, answered), numbered(step.frame.agent.steps!).flat());
}

async function renderBody(step: StepContext, named: Map<string, Call>): Promise<Conclusion> {
  const { body } = step.frame.agent;
  try {
    const used = new Set(namesIn(body));
    const uses = new Map([...named].filter(([name]) => used.has(name)));
    return await finish(step, {
      answer: renderReport(body, await scopeOf(step, uses)),
      template: body,
      mayBeEmpty: true,
    });
  } catch (error) {
    if (!isFault(error)) throw error;
    return { kind: 'failed', error: `Its answer's template failed: ${error.message}` };
  }
}

export async function driveBySteps(step: StepContext, steps: StepCall[][]): Promise<Conclusion> {
  const { journal } = step;
  const turns = numbered(steps);
  const resultOf = ({ id }: Call) => journal.get(`result:${id}`);
  if (step.job.rewind) rewind(step, turns);
  const planner = plannerOf(step);
  const runner = callRunner(step);
  for (const calls of turns) {
    const foreground = await runner.run(planner.pendingIn(calls, true));
    const wait = calls === turns.at(-1) ? await runner.waitForAll() : foreground;
    if (wait) return { kind: 'wait', wait };
    const failed = calls.find((call) => !call.optional && resultOf(call)?.error !== undefined);
    if (failed) {
      const { error, gaps = [] } = resultOf(failed)!;
      const final = gaps.length > 0 && missingFrom(journal).every(({ gap }) => gap.final);
      return { kind: 'failed', error: error!, final };
    }
    const returned = calls.find((call) => call.tool === 'Return' && !resultOf(call)?.skipped && !resultOf(call)?.error);
    if (returned)
      return finish(step, { answer: (await valuesOf(step, [returned.id]))[0] ?? null, ...returnedBy(step, returned) });
    planner.pass(calls);
  }
  return renderBody(step, planner.named);
}
