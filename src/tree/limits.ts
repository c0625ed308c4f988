import type { Limits } from '../library/definition.ts';

export const DEFAULT_LIMITS: Limits = { depth: 5, nodes: 500, fetches: 1000, concurrency: 64, budget: 5, minutes: 60 };

/** What one Durable Object's memory holds with room to spare, whatever `limits.nodes` says. */
export const MOST_NODES = 30_000;

export const GROUP_SIZE = 6;
export const HEARTBEAT_MS = 2000;
export const CLAIM_MS = 10_000;
/** The longest that a run with work to do goes without looking at its clock. */
export const TICK_MS = 5000;
/** Heartbeats are stored no more often than this. */
export const HEARD_WITHIN_MS = 500;

/** Faster than any model writes. It bounds what a call can have written unseen. */
export const TOP_TOKENS_PER_MS = 0.5;
