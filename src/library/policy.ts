// What the settings files over an agent say of it.
import { isFault } from '../errors.ts';
import type { Agent, Problem } from './definition.ts';
import { BUILT_IN_TOOLS, grantOf, slipFor } from './grants.ts';
import { hookRules, HOOKS_NOTE } from './hooks.ts';
import { governs, type Layout, shownPath } from './layout.ts';
import { type Effect, type Rule, settingRules } from './rules.ts';
import { readSettingsFile, sandboxPath, type SettingsFile } from './settings-file.ts';

export interface Policy {
  /** From the settings of the whole agents folder, which hold for every node. */
  shared: Rule[];
  /** From those of a team's own folder. */
  own: Rule[];
  defaultMode: Agent['permissionMode'];
  forbidsBypass: boolean;
  hasHooks: boolean;
}

/** Claude Code runs these without asking, in every mode. */
const READING_COMMANDS = 'ls cat echo pwd head tail grep find wc which diff stat du'.split(' ');

function listsIn({ permissions = {}, ignorePatterns = [], disabledMcpjsonServers = [] }: SettingsFile) {
  const deny = [
    ...(permissions.deny ?? []),
    ...ignorePatterns.map((path) => `Read(${path})`),
    ...disabledMcpjsonServers.map((server) => `mcp__${server}`),
  ];
  return { deny, ask: permissions.ask ?? [], allow: permissions.allow ?? [] };
}

/** A rule for a tool that only Claude Code has restricts nothing here, and needs no enforcing. */
function rulesIn(settings: SettingsFile, origin: string, tools: string[], refuse: (message: string) => void): Rule[] {
  function read(written: string, effect: Effect): Rule[] {
    const { tool } = grantOf(written.trim());
    const isHere = tools.includes(tool) || /^(mcp__|Notebook)|\*/.test(tool);
    const meant = isHere ? undefined : slipFor(tool, tools);
    const complain = (cause: string) => {
      if (effect !== 'allow') refuse(`The rule "${written}" under "${effect}" cannot be enforced: ${cause}.`);
      return [];
    };
    if (meant) return complain(`there is no such tool. Write "${meant}"`);
    if (!isHere && /^[\w-]+$/.test(tool)) return [];
    // An exception to a deny rule is left out, which forbids more and never less.
    if (/^\w+\(!/.test(written)) return [];
    try {
      return settingRules(written, effect, origin);
    } catch (error) {
      if (!isFault(error)) throw error;
      return complain(error.message);
    }
  }
  const { denyRead = [], denyWrite = [] } = settings.sandbox?.filesystem ?? {};
  const sandboxed = [
    ...denyRead.map((path) => `Read(${sandboxPath(path)})`),
    ...denyWrite.map((path) => `Edit(${sandboxPath(path)})`),
  ];
  return [
    ...Object.entries(listsIn(settings)).flatMap(([effect, list]) =>
      list.flatMap((one) => read(one, effect as Effect)),
    ),
    ...sandboxed.flatMap((written) => read(written, 'deny')).map((rule) => ({ ...rule, tool: 'Bash' })),
  ];
}

/** Under `defaultMode: dontAsk`, what Claude Code would ask about is denied unless `allow` has it. */
function allowList(rules: Rule[]): Rule[] {
  const origin = '"allow" under defaultMode dontAsk';
  const allowed = rules.filter(({ effect }) => effect === 'allow');
  const isWhole = (...tools: string[]) => allowed.some(({ on, tool }) => on === 'tool' && tools.includes(tool));
  const confined = (kind: Rule['on'], tool: string, ...always: string[]): Rule[] => {
    const granted = [
      ...allowed.filter(({ on }) => on === kind).map((rule) => ({ ...rule, effect: 'only' as const, origin })),
      ...always.flatMap((written) => settingRules(written, 'only', origin)),
    ];
    return granted.length ? granted : settingRules(tool, 'deny', 'the settings, whose defaultMode is dontAsk');
  };
  return [
    ...(isWhole('Edit', 'Write') ? [] : confined('write', 'Edit')),
    ...(isWhole('Bash') ? [] : confined('command', 'Bash', ...READING_COMMANDS.map((name) => `Bash(${name} *)`))),
    ...(isWhole('WebFetch') ? [] : confined('domain', 'WebFetch')),
    ...(isWhole('WebSearch') ? [] : confined('argument', 'WebSearch')),
  ];
}

/** Gives the policy for a file. An error in a settings file stops every run. */
export function policyFinder(
  settingsFiles: Layout['settingsFiles'],
  problems: Problem[] = [],
  tools = BUILT_IN_TOOLS,
): (file: string) => Policy {
  const all = settingsFiles.map(({ file, text, folder }) => ({ file, folder, settings: readSettingsFile(text) }));
  const over = (file: string) => all.filter(({ folder }) => governs(folder, file));
  const hasHooks = (file: string) =>
    !over(file).findLast((one) => 'disableAllHooks' in one.settings)?.settings.disableAllHooks;

  const read = all.map(({ file, folder, settings }) => {
    const origin = shownPath(file).replaceAll(/\.\.?\//g, '');
    const report = (severity: Problem['severity'], message: string) =>
      problems.push({ file, line: 1, severity, message });
    if (settings.unreadable) report('error', `Its permissions cannot be enforced: ${settings.unreadable}`);
    const rules = rulesIn(settings, origin, tools, (message) => report('error', message));
    try {
      const asking = hasHooks(`${folder}/`) ? hookRules(settings.hooks ?? {}, origin) : [];
      if (asking.length) report('warning', HOOKS_NOTE);
      rules.push(...asking);
    } catch (error) {
      if (!isFault(error)) throw error;
      report('error', `A PreToolUse hook cannot be read: ${error.message}.`);
    }
    return { folder, rules, ...settings.permissions };
  });

  const modeIn = (files: typeof read) => files.findLast(({ defaultMode }) => defaultMode)?.defaultMode ?? 'default';
  const rulesFrom = (files: typeof read, above: Rule[] = []) => {
    const rules = files.flatMap((one) => one.rules);
    return modeIn(files) === 'dontAsk' ? [...rules, ...allowList([...above, ...rules])] : rules;
  };
  const shared = rulesFrom(read.filter(({ folder }) => !folder));
  return (file) => {
    const governing = read.filter(({ folder }) => governs(folder, file));
    const mode = modeIn(governing);
    return {
      shared,
      own: rulesFrom(
        governing.filter(({ folder }) => folder),
        shared,
      ),
      // Settings may make every agent stricter, and only an agent's own file can waive its approvals.
      defaultMode: mode === 'plan' || mode === 'dontAsk' ? mode : 'default',
      forbidsBypass: governing.some(({ disableBypassPermissionsMode: set }) => set === 'disable' || set === true),
      hasHooks: hasHooks(file),
    };
  };
}
