// Permission rules as Claude Code writes them, `Tool` or `Tool(pattern)`, read into plain data.
import { Fault } from '../errors.ts';
import { type BuiltInTool, CALLS } from './calls.ts';
import { hostPattern } from './domains.ts';
import { type Grant, grantOf } from './grants.ts';

/** `only` is a pattern under `tools`: what no such pattern of the same origin matches is refused. */
export type Effect = 'deny' | 'ask' | 'allow' | 'only';

/** Stored in frames and handed to children, so a new field must be optional. */
export interface Rule {
  effect: Effect;
  /** What `pattern` is matched against. For `hook` it is a hook's matcher, and for `argument` it is `name:value`. */
  on: 'tool' | 'hook' | 'argument' | 'read' | 'write' | 'command' | 'domain' | 'agent' | 'skill';
  /** The tools that it holds for; `*` stands for any characters. */
  tool: string;
  pattern: string;
  /** As written, and where, for messages. */
  written: string;
  origin: string;
}

type Target = Pick<Rule, 'on' | 'tool' | 'pattern'>;

const READERS = /^(Read|Grep|Glob|LS|NotebookRead)$/;
const WRITERS = /^(Edit|Write|MultiEdit|NotebookEdit)$/;
const MAIN_ARGUMENT = /^(command|file_path|notebook_path|path|url|subagent_type|skill)\s*:\s*(?!\*$)/;
const ARGUMENT = /^([\w-]+)\s*:\s*(.*)$/s;
/** Claude Code's tools take these too. */
const FOREIGN_ARGUMENTS = new Set(['run_in_background', 'dangerouslyDisableSandbox', 'isolation', 'effort', 'name']);
/** `ls *, git diff:*`, and not `awk -F, *`. */
const COMMAND_LIST = /^[^,"']+(?:(?:(?<=\*),|, )[a-z][^,"']*)+$/;
const MOST_ALTERNATIVES = 1000;

export const takesPaths = (tool: string): boolean => READERS.test(tool) || WRITERS.test(tool);

const isBuiltIn = (tool: string): tool is BuiltInTool => Object.hasOwn(CALLS, tool);

/** `*.{pem,key}` is `*.pem` and `*.key`. Git knows no braces, but whoever writes them means this. */
function alternativesOf(pattern: string): string[] {
  const found = new Set([pattern]);
  for (const one of found) {
    const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(one) ?? [];
    if (choices === undefined) continue;
    found.delete(one);
    for (const choice of choices.split(',')) found.add(`${before}${choice}${after}`);
    if (found.size > MOST_ALTERNATIVES) throw new Fault('it has too many alternatives in braces');
  }
  return [...found];
}

/** As a line of a .gitignore at the workspace's top, which is `/`, `.` and `~` at once. */
function pathPattern(written: string, effect: Effect): string {
  const path = written.normalize().replace(/\\(?=[\w.])/g, '/');
  const anchored = /^(?:~|\$HOME|\$\{?CLAUDE_PROJECT_DIR\}?)?\/+(.*)$/s.exec(path)?.[1];
  if (anchored !== undefined) return `/${anchored || '**'}`;
  if (/^(\.\/?|~)$/.test(path)) return '/**';
  const relative = path.replace(/^(\.\/)+/, '');
  if (effect === 'only' || effect === 'allow') return relative === path ? path.replace(/^#/, '\\#') : `/${relative}`;
  // What forbids `secrets/**` forbids such a folder at any depth.
  return /^[^/]+(\/\*\*|\/)?$/.test(relative) ? `**/${relative}` : `/${relative}`;
}

function pathTargets(tool: string, scope: string, effect: Effect): Target[] {
  if (scope.startsWith('!')) throw new Fault('a pattern cannot start with "!". Name the paths themselves');
  const reads = READERS.test(tool);
  // A file that may not be read may not be changed either.
  const kinds: Rule['on'][] = reads ? (effect === 'deny' ? ['read', 'write'] : ['read']) : ['write'];
  const holder = effect === 'only' && reads && tool !== 'Read' ? tool : '*';
  const pattern = pathPattern(scope, effect);
  // `app/[id]` is a set of letters to git, and a folder's name to whoever has such a folder.
  const patterns = new Set([pattern, pattern.replaceAll(/(?<!\\)[[\]]/g, '\\$&')]);
  return kinds.flatMap((on) => Array.from(patterns, (one) => ({ on, tool: holder, pattern: one })));
}

/** Quotes and runs of spaces count for nothing in a command, and `:*` is ` *`. */
export const plainCommand = (text: string): string => text.replaceAll(/["']/g, '').replaceAll(/\s+/g, ' ').trim();

function namedArgument(tool: string, scope: string): Target | undefined {
  const [, name = '', value = ''] = ARGUMENT.exec(scope) ?? [];
  const isOne = isBuiltIn(tool)
    ? (Object.hasOwn(CALLS[tool].shape, name) || FOREIGN_ARGUMENTS.has(name)) &&
      !(tool === 'Bash' && (value === '*' || name === 'command'))
    : name !== '';
  return isOne ? { on: 'argument', tool, pattern: `${name}:${value}` } : undefined;
}

function scopedTargets(tool: string, written: string, effect: Effect): Target[] {
  const scope = isBuiltIn(tool) || WRITERS.test(tool) ? written.replace(MAIN_ARGUMENT, '') : written;
  const isPath = takesPaths(tool);
  const argument = (isBuiltIn(tool) || !isPath) && namedArgument(tool, scope);
  if (argument) return [argument];
  if (isPath) return pathTargets(tool, scope, effect);
  const pattern = plainCommand(scope).replace(/:\*$/, ' *');
  if (tool === 'Bash') return [{ on: 'command', tool, pattern }];
  if (tool === 'Agent') return [{ on: 'agent', tool, pattern }];
  if (tool === 'Skill') return [{ on: 'skill', tool, pattern: pattern.replace(/^\//, '') }];
  if (tool !== 'WebFetch') throw new Fault(`${tool} takes only the name and value of an argument, as in name:value`);
  const host = hostPattern(scope);
  if (!host) throw new Fault('write WebFetch(domain:example.com), or domain:*.example.com for its subdomains');
  return [{ on: 'domain', tool, pattern: host }];
}

/** Commas part several patterns. One that forbids is also taken whole, as a name or a command may hold a comma. */
function scopesOf({ tool, scope = '' }: Grant, effect: Effect): string[] {
  if (!scope.trim()) throw new Fault('there is nothing between its brackets');
  const isList = tool === 'Bash' ? COMMAND_LIST.test(scope) : isBuiltIn(tool) || WRITERS.test(tool);
  if (!isList) return [scope.trim()];
  const whole = tool === 'Bash' ? [scope] : alternativesOf(scope);
  const parts = whole.flatMap((one) => one.split(','));
  const kept = tool === 'WebFetch' || effect === 'only' ? parts : [...whole, ...parts];
  return [...new Set(kept.map((one) => one.trim()).filter(Boolean))];
}

export const writtenAs = ({ tool, scope }: Grant): string => (scope === undefined ? tool : `${tool}(${scope})`);

/** Throws a Fault that says why it cannot be enforced. */
export function rulesOf(grant: Grant, effect: Effect, origin: string, place = (scope: string) => scope): Rule[] {
  const { tool, scope } = grant;
  const targets: Target[] =
    scope === undefined
      ? [{ on: 'tool', tool, pattern: '' }]
      : scopesOf(grant, effect)
          .map(place)
          .flatMap((one) => scopedTargets(tool, one, effect));
  return targets.map((target) => ({ ...target, effect, written: writtenAs(grant), origin }));
}

/** In settings, these are paths of the machine and not of the workspace. `//**` is every folder, wherever it lies. */
export const isMachinePath = (path: string): boolean => /^((~|\$HOME|\$\{HOME\})([/\\]|$)|\/\/(?!\*\*))/.test(path);

/** A machine's path goes under a name that no workspace has: `~` for the home folder, and `~top` for its own top. */
const offWorkspace = (path: string) =>
  isMachinePath(path) ? path.replace(/^(?:(\/)|[^/\\]+)[/\\]?/, (_start, top) => (top ? '/~top/' : '/~/')) : path;

/** The names by which settings know a file outside any project. Both paths are absolute, with `/` between names. */
export const machineNamesOf = (file: string, home: string): string[] => [
  `~top/${file.replace(/^\//, '').replace(/^(\w):/, '$1')}`,
  ...(file.startsWith(`${home}/`) ? [`~${file.slice(home.length)}`] : []),
];

/** In settings and hooks, a bare `Read` or `Edit` stands for every file, through any tool. */
export function settingRules(written: string, effect: Effect, origin: string): Rule[] {
  if (!/^[\w*.:-]+( ?\(.*\))?$/s.test(written.trim())) throw new Fault('write Tool or Tool(pattern)');
  const grant = grantOf(written.trim());
  if (effect === 'allow' && /^(?!mcp__[^*]+__).*\*/.test(grant.tool)) throw new Fault('it names no server');
  const on = grant.scope === undefined && ({ Read: 'read', Edit: 'write' } as const)[grant.tool];
  const rules = rulesOf(grant, effect, origin, takesPaths(grant.tool) ? offWorkspace : undefined);
  return on ? [...rules, { effect, on, tool: '*', pattern: '**', written, origin }] : rules;
}
