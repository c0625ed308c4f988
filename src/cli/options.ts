// Options that several commands share.
import { Fault } from '../errors.ts';
import type { Limits } from '../library/definition.ts';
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
  out: { type: 'string', value: 'PATH', help: 'Save the report; a folder (DIR/) gets the workspace files too' },
  json: { type: 'boolean', help: 'Print the run, its nodes and its report as JSON' },
} as const;

export const DETACH = { detach: { type: 'boolean', help: "Print the run's id and leave it running" } } as const;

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

export function limitsFrom(values: Values<typeof LIMITS>): Partial<Limits> {
  const read = (flag: keyof typeof LIMITS, whole = true) => numberFlag(flag, values[flag], { whole });
  return {
    budget: read('budget', false),
    minutes: read('minutes', false),
    nodes: read('max-nodes'),
    fetches: read('max-fetches'),
    concurrency: read('concurrency'),
    depth: read('depth'),
  };
}
