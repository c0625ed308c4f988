import { isObject, type Json } from '../json.ts';
import { nearest } from './nearest.ts';
import type { Source } from './source.ts';

const words = (text: string) => text.split(' ');

const SHARED_KEYS = [
  ...words('name description model effort maxTurns mcpServers permissionMode omitClaudeMd'),
  ...words('experimental input output produces maxTokens fallbackModel limits schedule deliver'),
  ...words('approve hooks handoff skills color background license compatibility metadata'),
];

export const AGENT_KEYS = [...SHARED_KEYS, 'tools', 'disallowedTools', 'initialPrompt', 'steps', 'cache', 'fold'];

export const SKILL_KEYS = [
  ...SHARED_KEYS,
  ...words('allowed-tools disallowed-tools when_to_use argument-hint arguments context agent'),
  ...words('disable-model-invocation user-invocable version'),
];

/** Claude Code's fields that do nothing here, and what to do about each. */
const WITHOUT_EFFECT = new Map([
  ['isolation', 'there is no git, so no worktrees. Each run has a workspace of its own, which its agents share'],
  ['memory', 'no MEMORY.md is kept between runs. Put lasting knowledge in a skill or in CLAUDE.md'],
  ['autoCompactWindow', 'a context is never compacted. Hand long work to a child'],
  ['paths', 'a skill is offered by its description, whatever files are open. Say there when it applies'],
  ['shell', 'commands in a skill are not run. Remove it'],
  ['observer', 'no agent watches another. Start a reviewer as a child'],
  ['observerMessage', 'no agent watches another. Remove it'],
  ['prompt', 'the prompt is the text below the frontmatter. Move it there'],
  ['criticalSystemReminder_EXPERIMENTAL', 'no reminders are sent. Move its text into the body'],
]);

export const ALL_KEYS = new Set([...AGENT_KEYS, ...SKILL_KEYS, ...WITHOUT_EFFECT.keys()]);

/** To miss one of these widens an agent's reach, raises its cost, changes what drives it or drops a check. */
const GUARDS = new Set([
  ...words('tools disallowedTools disallowed-tools permissionMode approve hooks disable-model-invocation'),
  ...words('limits model maxTurns maxTokens steps context initialPrompt handoff mcpServers'),
  ...words('input output produces schedule deliver'),
]);

/** Other programs' keys that merely look like ours. */
const LOOKALIKES = new Set(['mode', 'models', 'content']);

/** Public collections describe an agent under these keys. A slip for ours would hold fields with types. */
const isProse = (key: string, value: Json | undefined) =>
  /^((in|out)puts|contexts)$/.test(key) && !(isObject(value) && Object.values(value).every(isObject));

/** Other programs' ways to forbid something. */
const restrictsElsewhere = (key: string, value: Json | undefined) =>
  (/^(deny|denied|blocked|forbidden|disabled|excluded?|restricted)[-_]?tools$|^deny$/i.test(key) &&
    !/^(null|\[\])$/.test(JSON.stringify(value))) ||
  (/^read[-_]?only$/i.test(key) && value === true) ||
  (/^permissions?$/.test(key) && /"(deny|ask)"/.test(JSON.stringify(value)));

export function checkKeys(source: Source, known: string[]): void {
  const unknown: string[] = [];
  for (const key of Object.keys(source.data).filter((written) => !known.includes(written))) {
    const meant = LOOKALIKES.has(key) ? undefined : nearest(key, known);
    if (restrictsElsewhere(key, source.data[key])) {
      const remedy = 'Use "disallowedTools", "approve" or "permissionMode: plan", or "permissions" in settings.json.';
      source.error([key], `"${key}" is not read here, so it would restrict nothing. ${remedy}`);
    } else if (WITHOUT_EFFECT.has(key)) source.warn([key], `"${key}" has no effect here: ${WITHOUT_EFFECT.get(key)}.`);
    else if (!meant) unknown.push(key);
    else if (!GUARDS.has(meant) || isProse(key, source.data[key]))
      source.warn([key], `Unknown key "${key}" is ignored. Did you mean "${meant}"?`);
    else {
      const harm = meant === 'tools' ? 'would give the agent the default tools' : 'would change what the agent does';
      source.error([key], `Unknown key "${key}". Did you mean "${meant}"? To ignore it ${harm}.`);
    }
  }
  if (unknown.length) {
    const keys = `${unknown.length > 1 ? 'keys' : 'key'} "${unknown.join('", "')}"`;
    source.warn(unknown.slice(0, 1), `Unknown ${keys}, ignored. Notes of your own can go under "metadata".`);
  }
}
