// A stand-in for a step. It keeps to the protocol of the real one, and takes its replies from a plan.
import { covers } from '../../src/tree/budget.ts';
import { NO_USAGE } from '../../src/tree/usage.ts';

export const QUOTE = { inputUsd: 0.01, usdPerToken: 0.0001, maxTokens: 400, minTokens: 100 };

/** A plan is `{fails, fetches, model, turns}`, and each turn lists the plans of the children that it starts. */
export const childOf = (id, { model }) => ({ id, agent: 'agent', label: id, model, ...(model && { quote: QUOTE }) });

const idOf = (parent, turn, at) => `${parent}/${turn}.${at}`;

/** What a plan comes to when nothing goes wrong. */
export function answerOf(plan, id = 'root') {
  if (plan.fails) return 'failed';
  const answers = plan.turns.flatMap((plans, turn) => plans.map((child, at) => answerOf(child, idOf(id, turn, at))));
  return `${id}(${answers.join()})`;
}

/** Yields `[request, ...arguments]` for whatever crosses the network, and returns its last message. */
export function* step(job) {
  const plan = JSON.parse(job.task);
  const { journal, open } = job.hasJournal ? yield ['read', job.node] : { journal: new Map(), open: [] };
  const facts = [];
  let sequence = 0;
  const message = () => ({ node: job.node, claim: job.claim, sequence: ++sequence, facts: facts.splice(0) });
  const close = (outcome) => ({ ...message(), outcome });
  const put = (key, value) => {
    journal.set(key, JSON.stringify(value));
    facts.push({ kind: 'entry', key, data: journal.get(key) });
  };

  if (job.rewind) {
    const stale = [...journal.keys()].filter((key) => key !== 'task' && !key.startsWith('turn:'));
    for (const key of stale) journal.delete(key);
    facts.push(...stale.map((key) => ({ kind: 'forget', key })), { kind: 'rewound', kept: [] });
  }
  if (plan.fetches && !journal.has('fetched')) put('fetched', yield ['fetch', job, plan.fetches]);

  let hasCalled = false;
  for (const [turn, plans] of [...plan.turns, []].entries()) {
    if (job.model && !journal.has(`turn:${turn}`)) {
      if (hasCalled) return close({ kind: 'continue' });
      hasCalled = true;
      const hold = covers(job.hold, QUOTE) ? job.hold : yield ['record', message(), QUOTE];
      if (!hold) return close({ kind: 'continue', quote: QUOTE });
      const { usd, retry } = yield ['call', job, turn, hold];
      const usage = { ...NO_USAGE, calls: 1, outputTokens: retry ? 0 : 1, usd };
      if (usd) facts.push({ kind: 'charge', model: job.model, usage, reply: retry ? 'none' : 'kept' });
      if (retry) return close({ kind: 'retry', reason: 'Trouble', model: job.model, ...retry });
      put(`turn:${turn}`, true);
      if (plans.length) yield ['record', message()];
    }
    if (!plans.length || journal.has(`result:${turn}`)) continue;
    const call = `${turn}.0`;
    const ids = plans.map((_, at) => idOf(job.node, turn, at));
    if (!journal.has(`children:${turn}`)) {
      for (const [at, child] of plans.entries()) {
        facts.push({ kind: 'child', call, child: childOf(ids[at], child), data: JSON.stringify(child) });
      }
      // A long list of children takes more than one message.
      if (plans.length > 2) yield ['record', message()];
      put(`children:${turn}`, ids);
      open.push(call);
    }
    if (open.includes(call)) return close({ kind: 'wait', wait: { calls: [call], eager: [] } });
    put(`result:${turn}`, yield ['endings', ids]);
  }

  if (plan.fails) return close({ kind: 'failed', error: 'failed' });
  const answers = plan.turns.flatMap((_, turn) => JSON.parse(journal.get(`result:${turn}`) ?? '[]'));
  const isShort = Number(journal.get('fetched') ?? 0) < plan.fetches;
  const summary = `${job.node}(${[...answers, ...(isShort ? ['refused'] : [])].join()})`;
  return close({ kind: 'done', summary, ...(/failed|refused|cancelled/.test(summary) && { missing: 'Some work' }) });
}
