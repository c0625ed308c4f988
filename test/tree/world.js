// The tree's rules in a simulated world: a clock, a store, and a network that doubles, drops and reorders.
import assert from 'node:assert/strict';
import { advance, overdue, tick } from '../../src/tree/advance.ts';
import { markPublished } from '../../src/tree/control.ts';
import { jobFor } from '../../src/tree/job.ts';
import { HEARTBEAT_MS } from '../../src/tree/limits.ts';
import { openCalls } from '../../src/tree/nodes.ts';
import { openTree, startTree } from '../../src/tree/open.ts';
import { hasFinished, takeUnsaved } from '../../src/tree/state.ts';
import * as steps from '../../src/tree/steps.ts';
import { childOf, QUOTE, step } from './script.js';

/** Few enough that no node runs out of tries. */
const MOST_FAULTS = 25;
const MOST_EVENTS = 50_000;
const TROUBLES = [{ trouble: 'rate_limit', afterMs: 1000 }, { trouble: 'overload' }, { trouble: 'connection' }];

/** `rate` is the chance of a fault wherever one can happen. Every change to the tree is checked against its limits. */
export function createWorld({ plan, limits, seed, rate }) {
  const start = { id: 'run', prompt: '', fingerprint: '', options: {}, limits: { ...limits }, depth: 1 };
  const stored = { nodes: [], journals: new Map() };
  const truth = { usd: 0, fetches: 0, endings: new Map() };
  const agenda = [];
  let now = 0;
  let faults = 0;
  let alarmAt = Infinity;
  let tree = startTree({ ...start, root: childOf('root', plan), task: JSON.stringify(plan) }, now);

  const random = () => (seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const fault = (weight = 1) => faults < MOST_FAULTS && random() < rate * weight && ++faults;
  const after = (ms, act) =>
    agenda.splice(agenda.findLastIndex(({ at }) => at <= now + ms) + 1, 0, { at: now + ms, act });
  const latency = () => (fault(0.5) ? random() * 15_000 : random() * 50);

  function save() {
    const { run, nodes, entries } = takeUnsaved(tree);
    if (run) stored.run = JSON.stringify(tree.run);
    for (const node of nodes) {
      const before = stored.nodes[node.order] && JSON.parse(stored.nodes[node.order]);
      const hadEnded = before && hasFinished(before) && before.round === node.round;
      assert(!hadEnded || before.status === node.status, `${node.id} ended twice`);
      assert(node.depth <= tree.run.limits.depth, 'too deep');
      stored.nodes[node.order] = JSON.stringify(node);
    }
    for (const { node, key, data } of entries) {
      const journal = stored.journals.get(node) ?? stored.journals.set(node, new Map()).get(node);
      assert(data === null || !journal.has(key), `${key} of ${node} was applied twice`);
      if (data === null) journal.delete(key);
      else journal.set(key, data);
    }
  }

  function check() {
    const { ending, round, usage, limits: most } = tree.run;
    if (ending && !truth.endings.has(round)) truth.endings.set(round, { ...ending });
    assert.deepEqual(ending ?? undefined, truth.endings.get(round), 'the ending changed');
    assert(tree.nodes.size <= most.nodes, 'too many nodes');
    assert(truth.fetches <= most.fetches, 'too many fetches');
    assert(
      tree.nodes
        .values()
        .filter(({ status }) => status === 'running')
        .toArray().length <= most.concurrency,
      'too many at once',
    );
    assert(Math.max(usage.usd, truth.usd) <= most.budget + 1e-6, 'over budget');
  }

  function apply(event) {
    const result = event(tree, now);
    const { send, publish, tickAt } = advance(tree, now);
    save();
    check();
    dispatch(send);
    const { round } = tree.run;
    if (publish && !fault())
      after(latency(), () => tree.run.round === round && tree.run.endedAt === null && apply(markPublished));
    if (tickAt !== null && tickAt < alarmAt) after((alarmAt = tickAt) - now, () => alarmAt === tickAt && ring());
    return structuredClone(result);
  }

  function ring() {
    alarmAt = Infinity;
    apply(tick);
    if (tree.run.endedAt === null) dispatch(overdue(tree, now));
  }

  /** Delivers a message once, twice or never. Only one copy's answer comes back. */
  function post(deliver, onAnswer = () => {}) {
    if (fault()) after(latency() + random() * 3000, deliver);
    if (fault(0.5)) return;
    after(latency(), () => {
      const answer = deliver();
      if (!fault(0.5)) after(latency(), () => onAnswer(answer));
    });
  }

  /** Repeats a message until it is answered, or its sender gives up. */
  function persist(deliver, onAnswer, giveUp, tries = 3) {
    let settled = false;
    post(deliver, (answer) => !settled && (settled = true) && onAnswer(answer));
    after(
      3000,
      () => !settled && (settled = true) && (tries ? persist(deliver, onAnswer, giveUp, tries - 1) : giveUp()),
    );
  }

  function dispatch(ids) {
    if (!ids.length) return;
    const claim = () =>
      steps.claim(tree, ids, now).map((node) => jobFor(tree, node, stored.journals.get(node.id).get('task')));
    const runAll = (jobs) => jobs.forEach(runStep);
    post(() => post(() => apply(claim), runAll));
  }

  /** The model bills a call when it starts, and the step hears of it later. */
  function callModel(job, turn, hold) {
    const isRecorded = stored.journals.get(job.node).has(`turn:${turn}`);
    assert(!isRecorded || !steps.claimedNode(tree, job), `turn ${turn} of ${job.node} was paid for again`);
    const retry = fault() ? TROUBLES[Math.floor(random() * TROUBLES.length)] : undefined;
    const tokens = random() < 0.5 ? hold.maxTokens : random() * hold.maxTokens;
    const usd = retry && retry.trouble !== 'connection' ? 0 : QUOTE.inputUsd + tokens * QUOTE.usdPerToken;
    truth.usd += usd;
    return { usd, retry };
  }

  const ANSWERS = {
    read: (id) => ({ journal: new Map(stored.journals.get(id)), open: openCalls(tree, tree.nodes.get(id)) }),
    endings: (ids) =>
      ids
        .map((id) => tree.nodes.get(id))
        .map((node) => (node?.status === 'done' ? node.summary : (node?.status ?? 'refused'))),
    record: (progress, quote) =>
      apply(() => {
        const heard = steps.record(tree, progress, now);
        const hold = quote ? steps.reserve(tree, progress, quote, now) : null;
        return heard ? hold : 'superseded';
      }),
    fetch: (job, wanted) => apply(() => steps.allowFetches(tree, job, wanted)),
  };

  function runStep(job) {
    const running = step(job);
    let alive = true;
    const die = () => (alive = false);
    const beat = () => alive && (post(() => apply(() => steps.renew(tree, [job], now))), after(HEARTBEAT_MS, beat));
    function proceed(answer) {
      if (answer === 'superseded' || fault(0.5)) return die();
      const { value, done } = running.next(answer);
      if (done) return persist(() => apply(() => steps.settle(tree, value, now)), die, die);
      const [request, ...args] = value;
      const onAnswer = request === 'fetch' ? (allowed) => ((truth.fetches += allowed), proceed(allowed)) : proceed;
      if (request !== 'call') return persist(() => ANSWERS[request](...args), onAnswer, die);
      const called = callModel(...args);
      return after(random() ** 4 * 20_000, () => proceed(called));
    }
    after(HEARTBEAT_MS, beat);
    proceed();
  }

  const reload = () =>
    openTree(
      JSON.parse(stored.run),
      stored.nodes.map((node) => JSON.parse(node)),
      [],
      now,
    );

  apply(() => {});
  return {
    truth,
    journals: stored.journals,
    apply,
    after,
    /** Plays until nothing is left in flight, and gives the tree as it is stored. */
    settle() {
      for (let events = 0; agenda.length; events++) {
        assert(events < MOST_EVENTS, 'the run does not end');
        const { at, act } = agenda.shift();
        now = at;
        if (fault(0.3)) tree = reload();
        act();
      }
      check();
      return reload();
    },
  };
}
