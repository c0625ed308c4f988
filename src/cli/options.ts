// Options that several commands share.
import { isatty } from 'node:tty';
import { Fault } from '../errors.ts';
import type { Limits } from '../library/definition.ts';
import { TimeZone } from '../library/schemas.ts';
import type { Values } from './command.ts';

export const LOCAL = {
  agents: {
    type: 'string',
    value: 'DIR',
    help: 'The agent files (default: agents, else .claude, else the shipped teams)',
  },
  state: { type: 'string', value: 'DIR', help: 'Where runs are kept (default: .edaha)' },
  rehearse: { type: 'boolean', help: 'Use a stand-in model and sample feeds, and keep these runs apart' },
} as const;

export const PLACE = {
  ...LOCAL,
  url: { type: 'string', value: 'URL', help: 'Use this deployment, with the token in EDAHA_TOKEN' },
} as const;

export const JSON_OUTPUT = { json: { type: 'boolean', help: 'Print JSON' } } as const;

export const RESULT = {
  out: {
    type: 'string',
    value: 'PATH',
    help: 'Save the report; a folder (DIR/) gets the files that the run wrote too',
  },
  json: { type: 'boolean', help: 'Print the run, its nodes, its answer and its report as JSON' },
} as const;

export const DETACH = { detach: { type: 'boolean', help: "Print the run's id and leave it running" } } as const;

export const ATTENDANCE = {
  unattended: {
    type: 'boolean',
    help: 'Wait for nobody: a question takes its default or fails, and an approval is denied',
  },
  attended: { type: 'boolean', help: 'Wait for answers even under CI, or in a rehearsal with no terminal' },
} as const;

/** Whether nobody is there to answer. A rehearsal that is detached is answered later, with `edaha answer`. */
export function isUnattended(values: Values<typeof ATTENDANCE & typeof DETACH & typeof LOCAL>): boolean {
  const { unattended, attended, rehearse = false, detach } = values;
  if (unattended && attended) throw new Fault('Give --unattended or --attended, not both.');
  if (unattended || attended) return !attended;
  const isCi = !/^(|0|false)$/i.test(process.env.CI ?? '');
  return isCi || (rehearse && !detach && !(isatty(0) && isatty(2)));
}

/** The zone given, else this machine's if it has a name that a run takes. */
export function timeZoneFrom(given: string | undefined): string {
  const zone = TimeZone.safeParse(given ?? new Intl.DateTimeFormat().resolvedOptions().timeZone);
  if (given && !zone.success)
    throw new Fault(`--timezone takes Area/City, such as Asia/Tokyo, or UTC, not "${given}".`);
  return zone.data ?? 'UTC';
}

export const FOLD = {
  fold: { type: 'string', multiple: true, value: 'AGENT', help: "Have its caller do this sub-agent's work" },
} as const;

export const LIMITS = {
  budget: { type: 'string', value: 'USD', help: 'The most that the run may spend' },
  minutes: { type: 'string', value: 'N', help: 'The longest that it may take, not counting waits for people' },
  'max-nodes': { type: 'string', value: 'N', help: 'The most agents that it may start' },
  'max-fetches': { type: 'string', value: 'N', help: 'The most pages and feeds that it may fetch' },
  concurrency: { type: 'string', value: 'N', help: 'The most steps at once' },
  depth: { type: 'string', value: 'N', help: 'The most levels of agents' },
} as const;

export function numberFlag(flag: string, text: string | undefined, { whole = true, least = 0, most = Infinity } = {}) {
  if (text === undefined) return undefined;
  const number = (whole ? /^\d+$/ : /^\d*\.?\d+$/).test(text) ? Number(text) : NaN;
  if (number >= least && number <= most) return number;
  const range = most < Infinity ? ` from ${least} to ${most}` : least > 0 ? ` of at least ${least}` : '';
  const spelling = text.includes(',')
    ? ` Write it with no comma${whole ? '' : ', and a point before any decimals'}.`
    : '';
  throw new Fault(`--${flag} takes a ${whole ? 'whole ' : ''}number${range}, not "${text}".${spelling}`);
}

const LIMIT_FLAGS: Record<keyof Limits, keyof typeof LIMITS> = {
  budget: 'budget',
  minutes: 'minutes',
  nodes: 'max-nodes',
  fetches: 'max-fetches',
  concurrency: 'concurrency',
  depth: 'depth',
};

export function limitsFrom(values: Values<typeof LIMITS>): Partial<Limits> {
  const read = (flag: keyof typeof LIMITS) =>
    numberFlag(flag, values[flag], { whole: !['budget', 'minutes'].includes(flag) });
  return Object.fromEntries(Object.entries(LIMIT_FLAGS).map(([limit, flag]) => [limit, read(flag)]));
}

/** The words that `limitsFrom` reads back. */
export const flagsFor = (limits: Partial<Limits>): string[] =>
  Object.entries(limits).map(([limit, value]) => `--${LIMIT_FLAGS[limit as keyof Limits]} ${value}`);
