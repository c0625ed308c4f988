// The one check of a call against the rules that its node is under.
import { Fault } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { type Use, type Verdict, verdictOn } from '../library/matching.ts';
import { shortName } from '../library/names.ts';
import { childNamed } from '../library/reach.ts';
import type { Rule } from '../library/rules.ts';
import { itemsOf } from '../tools/each.ts';
import { renderUrl } from '../values/template.ts';
import { pathOf } from '../workspace/paths.ts';
import { rulesFor } from './bounds.ts';
import type { CallContext } from './call.ts';

/** A call that a person has said yes to meets no `ask` rule again. */
export type CheckedCall = CallContext & { isApproved?: true };

/** Stops a call that has changed nothing yet, so that it can be run again once a person approves. */
export class NeedsApproval extends Error {}

const DOING: Record<Use['on'], string> = {
  tool: 'This call of',
  read: 'Reading',
  write: 'Changing',
  command: 'The command',
  domain: 'Fetching from',
  agent: 'Starting',
  skill: 'The skill',
};
const LONGEST_NAME = 200;

export class Permit {
  readonly rules: Rule[];
  readonly #tool: string;
  readonly #isApproved: boolean;

  constructor({ step, isApproved }: CheckedCall, tool: string, rules = rulesFor(step)) {
    this.rules = rules;
    this.#tool = tool;
    this.#isApproved = isApproved ?? false;
  }

  /** Throws a Fault if it is denied, and NeedsApproval if a person must first be asked. */
  require(on: Use['on'], names: string[], args?: JsonObject): void {
    this.obey(this.verdictOn(on, names, args), on, names[0] ?? this.#tool);
  }

  /** Any denial comes before any question, so that nobody is asked in vain. */
  requireAll(kinds: Use['on'][], names: string[]): void {
    const uses = kinds.flatMap((on) => names.map((name) => ({ on, name, verdict: this.verdictOn(on, [name]) })));
    const denied = uses.filter(({ verdict }) => verdict?.effect === 'deny');
    for (const { on, name, verdict } of [...denied, ...uses]) this.obey(verdict, on, name);
  }

  verdictOn(on: Use['on'], names: string[], args?: JsonObject): Verdict | undefined {
    return this.rules.length ? verdictOn(this.rules, { tool: this.#tool, on, names, args }) : undefined;
  }

  obey(verdict: Verdict | undefined, on: Use['on'], name: string): void {
    if (!verdict) return;
    const message = `${DOING[on]} ${name.slice(0, LONGEST_NAME).toWellFormed()} is ${verdict.why}.`;
    if (verdict.effect === 'deny') throw new Fault(message, 'forbidden');
    if (!this.#isApproved) throw new NeedsApproval(message);
  }

  /** A file that may not be read is in no listing either. */
  readonly shows = ({ path }: { path: string }): boolean => this.verdictOn('read', [path])?.effect !== 'deny';
}

function hostsOf({ url, each }: JsonObject, { scope }: CallContext): string[] {
  const scopes = typeof each === 'string' ? itemsOf(each, scope).map((item) => ({ ...scope, item })) : [scope];
  return [...new Set(scopes.flatMap((within) => URL.parse(renderUrl(url as string, within))?.hostname ?? []))];
}

/** All that the arguments show. The files that are read, commands, skills and redirects are checked as they come up. */
export function checkCall(name: string, args: JsonObject, call: CheckedCall): void {
  const permit = new Permit(call, name);
  if (!permit.rules.length) return;
  // Read also shows a node its own results, which no rule is about.
  const verdict = name === 'Read' ? undefined : permit.verdictOn('tool', [], args);
  if (verdict?.effect === 'deny') permit.obey(verdict, 'tool', name);
  if (name === 'Agent') {
    const asked = args.subagent_type as string;
    const child = childNamed(call.step.frame.agent, asked) ?? asked;
    permit.require('agent', [child, shortName(child)]);
  }
  if (name === 'Write' || name === 'Edit' || name === 'MultiEdit') {
    // Whether an edit fits tells what a file holds, so it is a read too.
    permit.requireAll(name === 'Write' ? ['write'] : ['write', 'read'], [pathOf(args.file_path as string)]);
  }
  permit.obey(verdict, 'tool', name);
  if (name !== 'WebFetch' || !permit.rules.some(({ effect, on }) => effect === 'ask' && on === 'domain')) return;
  // A denied host fails by itself when it is fetched, and the rest of a list is kept.
  for (const host of hostsOf(args, call))
    if (permit.verdictOn('domain', [host])?.effect === 'ask') permit.require('domain', [host]);
}
