import type { Receipt, Usage } from './views.ts';

export const NO_USAGE: Usage = {
  calls: 0,
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  searches: 0,
  usd: 0,
};

export const NO_RECEIPT: Receipt = {
  calls: 0,
  failedCalls: 0,
  filesWritten: [],
  pagesFetched: 0,
  unverifiedLinks: [],
  notes: [],
};

export const addUsage = (a: Usage, b: Usage): Usage => ({
  calls: a.calls + b.calls,
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
  cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
  searches: a.searches + b.searches,
  usd: Math.round((a.usd + b.usd) * 1e9) / 1e9,
});
