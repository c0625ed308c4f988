// What a set of rules says of one thing that a call does: deny, then ask, as in Claude Code.
import ignore, { type Ignore } from 'ignore';
import { type JsonObject, textOf } from '../json.ts';
import { plainCommand, type Rule } from './rules.ts';
import { fits, fitsHost, fitsLine } from './wildcards.ts';

/** One thing that a call of `tool` does, in each spelling that a rule might have for it. */
export interface Use {
  tool: string;
  on: Exclude<Rule['on'], 'hook' | 'argument'>;
  names: string[];
  args?: JsonObject;
}

/** `why` ends a sentence such as "Reading .env is …". */
export interface Verdict {
  effect: 'deny' | 'ask';
  why: string;
}

/** They only pass on what a node already holds, or speak to the person. */
const INWARD_TOOLS = new Set(['Select', 'Return', 'AskUserQuestion']);

const PATHS_REMEMBERED = 20_000;
const gitignores = new WeakMap<Rule, { lines: Ignore; uses: number }>();

/** What forbids a path does so in any case of letters, as the disk that it came from may not tell them apart. */
function fitsPath(rule: Rule, path: string): boolean {
  let kept = gitignores.get(rule);
  // A matcher remembers every path that it has tested, so a long-lived rule gets a new one now and then.
  if (!kept || ++kept.uses > PATHS_REMEMBERED) {
    const lines = ignore({ ignorecase: rule.effect !== 'only', allowRelativePaths: true }).add(rule.pattern);
    gitignores.set(rule, (kept = { lines, uses: 0 }));
  }
  return path !== '' && kept.lines.ignores(path);
}

function fitsMatcher(matcher: string, tool: string): boolean {
  const names = tool === 'Agent' ? [tool, 'Task'] : tool === 'MultiEdit' ? [tool, 'Edit'] : [tool];
  // A repeated group could backtrack without end, so it is taken to match.
  if (/^\*?$|\)[*+{]/.test(matcher)) return true;
  if (/^[\w\s,|-]+$/.test(matcher)) return matcher.split(/[,|]/).some((name) => names.includes(name.trim()));
  return names.some((name) => new RegExp(matcher).test(name));
}

function concerns({ on, tool }: Rule, use: Use): boolean {
  if (INWARD_TOOLS.has(use.tool) && tool !== use.tool) return false;
  return (on === 'hook' || on === 'argument' ? 'tool' : on) === use.on && fits(tool, use.tool);
}

function matches(rule: Rule, { tool, names, args = {} }: Use): boolean {
  const { on, pattern } = rule;
  if (on === 'tool') return true;
  if (on === 'hook') return fitsMatcher(pattern, tool);
  if (on === 'argument') {
    const name = pattern.slice(0, pattern.indexOf(':'));
    return Object.hasOwn(args, name) && fits(pattern, `${name}:${textOf(args[name]!)}`);
  }
  if (on === 'read' || on === 'write') return names.some((path) => fitsPath(rule, path));
  if (on === 'domain') return names.some((host) => fitsHost(pattern, host));
  if (on === 'command') return names.some((line) => fitsLine(pattern, plainCommand(line)));
  // `Skill(x)` is that skill, whatever its arguments.
  const wanted = on === 'skill' && !pattern.includes(' ') ? `${pattern} *` : pattern;
  return names.some((name) => fitsLine(wanted.toLowerCase(), plainCommand(name).toLowerCase()));
}

export const ruleFor = (rules: Rule[], effect: Rule['effect'], use: Use): Rule | undefined =>
  rules.find((rule) => rule.effect === effect && concerns(rule, use) && matches(rule, use));

export function verdictOn(rules: Rule[], use: Use): Verdict | undefined {
  const denying = ruleFor(rules, 'deny', use);
  if (denying) return { effect: 'deny', why: `denied by ${denying.written} in ${denying.origin}` };
  const granting = rules.filter((rule) => rule.effect === 'only' && concerns(rule, use));
  for (const [origin, granted] of Map.groupBy(granting, (rule) => rule.origin)) {
    if (granted.some((rule) => matches(rule, use))) continue;
    const patterns = [...new Set(granted.map(({ written }) => written))].join(', ');
    return { effect: 'deny', why: `denied, as ${origin} grants only ${patterns}` };
  }
  const asking = ruleFor(rules, 'ask', use);
  return asking && { effect: 'ask', why: `subject to approval by ${asking.written} in ${asking.origin}` };
}

/** The rules less the patterns that grant, for what an agent has apart from its tools. */
export const forbidding = (rules: Rule[]): Rule[] => rules.filter(({ effect }) => effect !== 'only');
