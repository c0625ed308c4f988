// A settings.json, cut down to what restricts an agent. Its `env`, its hooks' commands and all else never leave the disk.
import { matchesGlob } from 'node:path/posix';
import * as z from 'zod';
import { describeIssues } from '../errors.ts';
import { isObject, type Json, leavesOf } from '../json.ts';
import { BUILT_IN_TOOLS, grantOf } from './grants.ts';
import { Hooks } from './hooks.ts';
import { nearest } from './nearest.ts';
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

/** `Read(//work/shop/.env)` is also `Read(/.env)` for the project in /work/shop, whose files are the workspace's. */
function withinProject(rule: string, { project, home }: Whereabouts): string[] {
  const [, tool, anchor, path = ''] = /^(Read|Edit|Write)\((\/|~)\/(.*)\)$/s.exec(rule) ?? [];
  if (!tool) return [];
  const names = `${anchor === '~' ? home : ''}/${path}`.split('/').filter(Boolean);
  for (const folder of project.split('/').filter(Boolean)) {
    if (!names.length || names[0] === '**') break;
    if (!matchesGlob(folder, names.shift()!)) return [];
  }
  return [`${tool}(/${names.join('/') || '**'})`];
}

/**
 * The texts of one folder's settings, as a Worker gets them. Claude Code saves whole command lines under `allow`, with
 * any token in them, so those go only where they make a difference.
 */
export function shippable(given: string[], whereabouts: Whereabouts): string[] {
  const files = given.map(readSettingsFile);
  const isAllowList = files.some(({ permissions }) => permissions?.defaultMode === 'dontAsk');
  const located = (rules?: string[]) =>
    rules && [...new Set(rules.flatMap((rule) => [rule, ...withinProject(rule, whereabouts)]))];
  for (const { permissions } of files) {
    if (!permissions) continue;
    const allow = permissions.allow?.filter((rule) => isAllowList || !BUILT_IN_TOOLS.includes(grantOf(rule).tool));
    Object.assign(permissions, {
      deny: located(permissions.deny),
      ask: located(permissions.ask),
      allow: located(allow),
    });
  }
  return files.map((file) =>
    JSON.stringify(
      file,
      (key, value: Json) => (['permissions', 'hooks', 'sandbox'].includes(key) && isBlank(value) ? undefined : value),
      2,
    ),
  );
}
