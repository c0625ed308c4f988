// The shape of `steps`: each call's tool, arguments, child and skill.
import { isObject, type Json, type JsonObject } from '../json.ts';
import { type BuiltInTool, CALLS } from './calls.ts';
import type { Agent, StepCall } from './definition.ts';
import type { Path } from './frontmatter.ts';
import { isServed, toolNamed } from './grants.ts';
import { type Named, resolveName } from './names.ts';
import { suggestion } from './nearest.ts';
import { Flag } from './schemas.ts';
import { readModel } from './settings.ts';
import type { Source } from './source.ts';
import { checkStepNames, isTemplate } from './step-names.ts';
import { resolveChild, type Surroundings } from './surroundings.ts';

export interface Step {
  call: StepCall;
  /** Where its arguments are. */
  place: Path;
}

const EXAMPLE = '"- WebFetch: { url: https://example.com, as: page }"';

const isBuiltIn = (tool: string): tool is BuiltInTool => Object.hasOwn(CALLS, tool);

/** A template's value is not known yet, so whatever lies at or below one passes. */
function leadsToTemplate(value: unknown, [part, ...rest]: Path): boolean {
  if (isTemplate(value)) return true;
  return (
    part !== undefined && typeof value === 'object' && value !== null && leadsToTemplate(Reflect.get(value, part), rest)
  );
}

function checkArguments(source: Source, place: Path, tool: BuiltInTool, args: JsonObject): void {
  for (const issue of CALLS[tool].safeParse(args, { reportInput: true }).error?.issues ?? []) {
    const at = [...place, ...issue.path];
    const name = issue.path.join('.');
    if (issue.code === 'unrecognized_keys' && !name) {
      const known = [...Object.keys(CALLS[tool].shape), 'when', 'optional'];
      for (const key of issue.keys)
        source.error([...at, key], `${tool} has no argument "${key}". ${suggestion(key, known)}`);
    } else if (issue.input === undefined) source.error(at, `${tool} needs "${name}". Add it.`);
    else if (!leadsToTemplate(args, issue.path)) {
      source.error(
        at,
        `Bad ${name ? `"${name}"` : 'arguments'} for ${tool}: ${issue.message.replace(/^Invalid \w+: /, '')}.`,
      );
    }
  }
}

/** Gives a child or a skill its full name. */
function resolveTargets(file: Named, { call: { tool, args }, place }: Step, around: Surroundings): void {
  const literal = (key: string) => (typeof args[key] === 'string' && !isTemplate(args[key]) ? args[key] : undefined);
  const [child, model, skill] = ['subagent_type', 'model', 'skill'].map(literal);
  if (tool === 'Agent' && child)
    args.subagent_type = resolveChild(file, [...place, 'subagent_type'], child, around) ?? child;
  if (tool === 'Agent' && model) args.model = readModel(file.source, [...place, 'model'], model, around.models);
  if (tool !== 'Skill' || !skill) return;
  const found = resolveName(skill, file.team, around.skills);
  if (found) args.skill = found;
  else file.source.error([...place, 'skill'], `Unknown skill "${skill}". ${suggestion(skill, around.skills)}`);
}

function readStep(file: Named, written: Json, at: Path, around: Surroundings, agent: Agent): Step | string {
  if (!isObject(written)) return `A step is a tool with its arguments, such as ${EXAMPLE}, or one list of such steps.`;
  const [key, ...extra] = Object.keys(written).filter((one) => one !== 'when' && one !== 'optional');
  if (!key) return `This step names no tool. Write it like ${EXAMPLE}.`;
  if (extra.length) {
    return `A step calls one tool, but this has "${key}" and "${extra.join('", "')}". Indent arguments under the tool, and start each step with "- ".`;
  }
  const tool = toolNamed(key);
  if (!around.tools.includes(tool) && !isServed(tool, agent)) {
    return `Unknown tool "${key}" in a step. ${suggestion(key, around.tools)}`;
  }
  const given = written[key] ?? {};
  if (!isObject(given)) return `The arguments of ${tool} must have names, as in ${EXAMPLE}.`;

  const { when = written.when, optional = written.optional ?? false, ...args } = given;
  // YAML reads a bare {{ x }} as a map within a map.
  if (JSON.stringify([when, args]).match(/\{"\{ [^"]* \}":null\}/))
    return 'Put quotes round a value that starts with "{{".';
  if (typeof when === 'object') return '"when" takes a condition, such as "when: items.size > 0".';
  const isOptional = Flag.safeParse(optional).data;
  if (isOptional === undefined) return '"optional" takes true or false.';

  const step = { call: { tool, args, when: when?.toString(), optional: isOptional }, place: [...at, key] };
  if (isBuiltIn(tool)) checkArguments(file.source, step.place, tool, args);
  resolveTargets(file, step, around);
  return step;
}

export function readSteps(file: Named, around: Surroundings, agent: Agent): Step[][] | undefined {
  const { source } = file;
  const { steps: written } = source.data;
  if (written === undefined) return undefined;
  if (!Array.isArray(written) || !written.length) {
    source.error(['steps'], `"steps" must be a list of tool calls, such as ${EXAMPLE}.`);
    return [];
  }
  let isWhole = true;
  const read = (one: Json, at: Path): Step[] => {
    const step = readStep(file, one, at, around, agent);
    if (typeof step !== 'string') return [step];
    source.error(at, step);
    isWhole = false;
    return [];
  };
  const groups = written.map((entry, at) =>
    Array.isArray(entry)
      ? entry.flatMap((one, within) => read(one, ['steps', at, within]))
      : read(entry, ['steps', at]),
  );
  // A step that could not be read defines no name, and each use of that name would be a second error.
  if (isWhole) checkStepNames(source, groups.flat(), agent.input);
  return groups.filter((group) => group.length);
}
