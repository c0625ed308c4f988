// A settings.json, cut down to what restricts an agent. Its `env`, its hooks' commands and all else never leave the disk.
import { matchesGlob } from 'node:path/posix';
import * as z from 'zod';
import { describeIssues } from '../errors.ts';
import { isObject, type Json, leavesOf } from '../json.ts';
import { BUILT_IN_TOOLS, grantOf } from './grants.ts';
import { Hooks } from './hooks.ts';
import { settingsIn } from './layout.ts';
import { nearest } from './nearest.ts';
import { isMachinePath, takesPaths } from './rules.ts';
import { PermissionMode } from './schemas.ts';

const texts = z.array(z.string()).optional();

const Permissions = z.object({
  deny: texts,
  ask: texts,
  allow: texts,
  defaultMode: PermissionMode.optional(),
  disableBypassPermissionsMode: z.union([z.string(), z.boolean()]).optional(),
});

const SettingsFile = z.object({
  permissions: Permissions.optional(),
  hooks: Hooks.optional(),
  disableAllHooks: z.boolean().optional(),
  disabledMcpjsonServers: texts,
  ignorePatterns: texts,
  sandbox: z.object({ filesystem: z.object({ denyRead: texts, denyWrite: texts }).optional() }).optional(),
  /** Stands for all of a file that could not be read, and says why. */
  unreadable: z.string().optional(),
});

export type SettingsFile = z.infer<typeof SettingsFile>;

/** A list under a slipped or misplaced key would restrict nothing. */
function slipIn(json: Json): string | undefined {
  if (!isObject(json)) return undefined;
  const strays = (within: Json | undefined, known: string[]) =>
    Object.keys(isObject(within) ? within : {}).flatMap((key) => {
      const meant = /^(denied|denies)$/i.test(key) ? 'deny' : nearest(key, known);
      return meant && !known.includes(key) ? `"${key}" restricts nothing. Did you mean "${meant}"?` : [];
    });
  const misplaced = ['deny', 'ask'].filter((key) => key in json).map((key) => `"${key}" belongs under "permissions".`);
  return [
    ...misplaced,
    ...strays(json, ['permissions', 'hooks']),
    ...strays(json.permissions, ['deny', 'ask', 'defaultMode']),
    ...strays(json.hooks, ['PreToolUse']),
  ][0];
}

export function readSettingsFile(text: string): SettingsFile {
  let json: Json;
  try {
    json = JSON.parse(text.trim() || '{}', (_key, value: Json) => value ?? undefined);
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const line = /\(line (\d+)/.exec(String(error))?.[1];
    return {
      unreadable: `it is not valid JSON${line ? ` at line ${line}` : ''}. JSON has no comments or trailing commas.`,
    };
  }
  const { data, error } = SettingsFile.safeParse(json);
  const unreadable = error ? describeIssues(error) : slipIn(json);
  return unreadable ? { unreadable } : data!;
}

const isBlank = (value: Json) => isObject(value) && !leavesOf(value).length && !('PreToolUse' in value);

/** Where a project lies on its machine, with `/` between names. */
export interface Whereabouts {
  project: string;
  home: string;
}

const TOP = '${CLAUDE_PROJECT_DIR}';

/** The sandbox's paths are the machine's with one slash too. */
export const sandboxPath = (path: string): string => path.replace(/^\/(?!\/)/, '//');

/**
 * `//srv/shop/.env` is `.env` for the project in /srv/shop, whose files are the workspace's. To forbid all of a folder
 * above the project is to fence the project in, so only a grant of such a folder holds for it.
 */
function withinProject(path: string, { project, home }: Whereabouts, isGrant = false): string[] {
  if (!isMachinePath(path)) return [];
  const names = path
    .replace(/^[^/]+/, () => home)
    .split('/')
    .filter(Boolean);
  for (const folder of project.split('/').filter(Boolean)) {
    if (names.every((name) => /^\*+$/.test(name)) && !isGrant) return [];
    if (!names.length || names[0] === '**') break;
    if (!matchesGlob(folder, names.shift()!)) return [];
  }
  return [`/${names.join('/') || '**'}`];
}

const shipped = (file: SettingsFile) =>
  JSON.stringify(
    file,
    (key, value: Json) => (['permissions', 'hooks', 'sandbox'].includes(key) && isBlank(value) ? undefined : value),
    2,
  );

/** A settings file cut down to what restricts, with each path into the project also as the workspace has it. */
export function located(text: string, whereabouts: Whereabouts): string {
  const file = readSettingsFile(text);
  const { permissions = {}, sandbox: { filesystem = {} } = {} } = file;
  const widened = (list: string[] | undefined, more: (entry: string) => string[]) =>
    list && [...new Set(list.flatMap((entry) => [entry, ...more(entry)]))];
  for (const key of ['deny', 'ask', 'allow'] as const)
    permissions[key] = widened(permissions[key], (rule) => {
      const { tool, scope = '' } = grantOf(rule);
      return takesPaths(tool)
        ? withinProject(scope, whereabouts, key === 'allow').map((path) => `${tool}(${path})`)
        : [];
    });
  for (const key of ['denyRead', 'denyWrite'] as const)
    filesystem[key] = widened(filesystem[key], (path) =>
      withinProject(sandboxPath(path), whereabouts).map((inner) => TOP + inner),
    );
  return shipped(file);
}

/** Claude Code saves whole command lines under `allow`, with any token in them, so those go only where they count. */
export function withoutIdleAllows(files: Map<string, string>): Map<string, string> {
  const all = settingsIn(files).map(({ file, text }) => ({ file, settings: readSettingsFile(text) }));
  if (all.some(({ settings }) => settings.permissions?.defaultMode === 'dontAsk')) return files;
  const kept = new Map(files);
  for (const { file, settings } of all) {
    const { permissions } = settings;
    if (!permissions?.allow) continue;
    permissions.allow = permissions.allow.filter((rule) => !BUILT_IN_TOOLS.includes(grantOf(rule).tool));
    if (shipped(settings) === '{}') kept.delete(file);
    else kept.set(file, shipped(settings));
  }
  return kept;
}
