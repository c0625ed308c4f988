// The work that every runtime is given, and what a right result is.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { newest } from './digest.js';
import { articlesOf, FEEDS, REGIONS, WORDS } from './meter/feeds.js';

export const BENCH_AGENTS = join(import.meta.dirname, 'agents');
export const NEWS_AGENTS = join(import.meta.dirname, '../../agents/news');

const RAISED = { nodes: 20_000, concurrency: 1000, budget: 1000 };

let editions = 0;

/** Every run reads articles that no other has seen, so `cache` is looked up and written, and never answers. */
function nextEdition(meter) {
  const edition = String(++editions).padStart(4, '0');
  return { edition, site: `${meter.url}/feeds/${edition}` };
}

function checkDigest(report, edition, perFeed) {
  const candidates = (feed) => articlesOf(feed, edition).filter((article) => article.isAboutJapan);
  const expected = Object.values(REGIONS).flatMap((feeds) =>
    newest(feeds.flatMap((feed) => candidates(feed).slice(0, perFeed))),
  );
  const rows = report.split('\n').filter((line) => line.includes('](http'));
  assert.equal(rows.length, 15, `The digest has ${rows.length} rows:\n${report}`);
  for (const [at, { id, link }] of expected.entries()) {
    assert.ok(rows[at].includes(`訳${id}`) && rows[at].includes(link), `Row ${at} is not ${id}: ${rows[at]}`);
  }
}

// A job has the `request` that starts it, the number of `leaves` that it must pay for, and a `check` of its report.

export function treeJob(meter) {
  const { edition, site } = nextEdition(meter);
  return {
    request: { agent: 'editor', prompt: `The feed site is ${site}` },
    leaves: 47,
    check: (report) => checkDigest(report, edition, 10),
  };
}

export function stepsJob(meter) {
  const { edition, site } = nextEdition(meter);
  const regions = Object.entries(REGIONS).map(([name, feeds]) => ({
    name,
    feeds: feeds.map((feed) => `${site}/${feed}.xml`),
    words: FEEDS[feeds[0]].isSearch ? [] : WORDS,
  }));
  return {
    request: { agent: 'japan-news', input: { regions } },
    leaves: 15,
    check: (report) => checkDigest(report, edition, Infinity),
  };
}

export const flatJob = (leaves) => ({
  request: { agent: 'flat', prompt: `Count: ${leaves}`, limits: RAISED },
  leaves,
  check: (report) => assert.equal(report.trim(), `${leaves} answered`),
});

export function eachJob(leaves) {
  const numbers = Array.from({ length: leaves }, (_, number) => number);
  const answers = numbers.map((number) => `leaf${number}`);
  return {
    request: { agent: 'each', input: { numbers }, limits: RAISED },
    leaves,
    check: (report) => assert.deepEqual(report.trim().split('\n'), answers),
  };
}
