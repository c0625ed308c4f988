// Where the rules draw their lines. docs/delegating.md states each.

/** An agent that finished in fewer runs is judged by its definition or not at all. */
export const FEWEST_RUNS = 3;

/** A heavy read is this many tokens, and this many times the answer. */
export const HEAVY_TOKENS = 4000;
export const HEAVY_RATIO = 10;
/** Lower than `USUALLY`, as one heavy read stays in a caller's context for the rest of its conversation. */
export const HEAVY_SHARE = 0.25;

/** The share of calls, runs, tools or words at which something is the rule and not the exception. */
export const USUALLY = 0.5;
