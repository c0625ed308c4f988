// Whether a case makes sense for the agents that it will run on. A misspelt name would make a check that cannot fail.
import { isFault } from '../../errors.ts';
import { MAIN, STOCK_AGENTS } from '../../library/built-in.ts';
import type { Path } from '../../library/frontmatter.ts';
import { BUILT_IN_TOOLS, isAmong } from '../../library/grants.ts';
import type { Listing } from '../../library/listing.ts';
import { resolveName } from '../../library/names.ts';
import { suggestion } from '../../library/nearest.ts';
import { schemaProblem } from '../../values/field-schemas.ts';
import { fillInput } from '../../values/fields.ts';
import { regexOf } from '../../workspace/patterns.ts';
import { draftsOf } from '../../workspace/uploads.ts';
import type { Case, Check } from './schema.ts';

type Mistake = [Path, string];
type Doubt = [Path, string | false | undefined];

export function teamOf({ agents, skills }: Listing) {
  const byName = new Map(agents.map((agent) => [agent.name, agent]));
  const builtIn = [...STOCK_AGENTS.map(({ name }) => name), MAIN];
  const names = new Set([...byName.keys(), ...skills.map(({ name }) => `/${name}`), ...builtIn]);
  const tools = [...new Set([...agents.flatMap((agent) => agent.tools), ...BUILT_IN_TOOLS])];
  const unknown = (kind: string, name: string, known: Iterable<string>) =>
    `There is no ${kind} "${name}". ${suggestion(name, known)}`;
  return {
    agentNamed: (name: string) => byName.get(resolveName(name, '', byName) ?? ''),
    whyNoAgent: (name: string) => (resolveName(name, '', names) ? undefined : unknown('agent', name, names)),
    whyNoTool: (name: string) => (isAmong(name, tools) ? undefined : unknown('tool', name, tools)),
  };
}

export type Team = ReturnType<typeof teamOf>;

function faultIn(attempt: () => unknown): string | undefined {
  try {
    attempt();
    return undefined;
  } catch (error) {
    if (!isFault(error)) throw error;
    return error.message;
  }
}

function mistakeInField(key: string, value: never, turns: number, team: Team): string | undefined {
  if (['called', 'notCalled'].includes(key)) return team.whyNoTool(value);
  if (['ran', 'notRan', 'by'].includes(key)) return team.whyNoAgent(value);
  if (['matches', 'notMatches'].includes(key)) return faultIn(() => regexOf(value, {}));
  if (key === 'turn' && value > turns) return `The case has no turn ${String(value)}. Give one from 1 to ${turns}.`;
  const problem = key === 'schema' ? schemaProblem(value) : undefined;
  return problem && `Bad "schema": ${problem}.`;
}

export function mistakesIn({ agent, turns, input = {}, files = {}, approve, checks }: Case, team: Team): Mistake[] {
  const root = team.agentNamed(agent);
  const inCheck = (check: Check, place: number) =>
    Object.entries(check).map(([key, value]): Doubt => [
      ['checks', place, key],
      mistakeInField(key, value as never, turns.length, team),
    ]);
  const found: Doubt[] = [
    [['agent'], team.whyNoAgent(agent)],
    [['prompt'], agent === MAIN && !turns[0] && 'main needs a prompt. Add "prompt:".'],
    [['turns'], root?.steps && turns.length > 1 && `${agent} runs steps and holds no conversation. Give one prompt.`],
    [['input'], root && faultIn(() => fillInput(root.input, input))],
    [['files'], faultIn(() => draftsOf(files))],
    ...(Array.isArray(approve) ? approve : []).map((tool, place): Doubt => [['approve', place], team.whyNoTool(tool)]),
    ...checks.flatMap(inCheck),
  ];
  return found.filter((entry): entry is Mistake => Boolean(entry[1]));
}
