// A PreToolUse hook may block a call. No hook can run here, so a person decides in its place.
import * as z from 'zod';
import { Fault, messageOf } from '../errors.ts';
import { type Rule, settingRules } from './rules.ts';

const listed = (value: unknown) => (Array.isArray(value) ? value : [value]);

/** All that is kept of a file's hooks: which calls they would see. */
export const Hooks = z
  .object({
    PreToolUse: z
      .preprocess(
        listed,
        z.array(
          z.object({
            matcher: z.string().nullish(),
            hooks: z.preprocess(listed, z.array(z.object({ if: z.string().optional() }))).optional(),
          }),
        ),
      )
      .optional(),
  })
  .describe('hooks by their event, such as { PreToolUse: [{ matcher: Bash, hooks: […] }] }');

export type Hooks = z.infer<typeof Hooks>;

/** How a hook's rules are written in messages. */
export const HOOK = 'a PreToolUse hook';

function matcherRule(pattern: string, origin: string): Rule {
  try {
    if (pattern !== '*') RegExp(pattern);
  } catch (error) {
    throw new Fault(messageOf(error));
  }
  return { effect: 'ask', on: 'hook', tool: '*', pattern, written: HOOK, origin };
}

/** Throws a Fault for a matcher or an `if` that cannot be read. */
export const hookRules = ({ PreToolUse = [] }: Hooks, origin: string): Rule[] =>
  PreToolUse.flatMap(({ matcher, hooks = [{}] }) => {
    const rule = matcherRule(matcher ?? '', origin);
    const narrowed = (condition: string) =>
      settingRules(condition, 'ask', origin).map((one) => ({ ...one, written: HOOK }));
    return hooks.flatMap((hook) => (hook.if ? narrowed(hook.if) : rule));
  });

export const HOOKS_NOTE =
  'Hooks do not run here. Each call that a PreToolUse hook would see waits for approval instead; "disableAllHooks": true in settings.local.json ends that.';
