import { expect, test } from 'vitest';
import { digestOf } from './digest.js';
import { eachJob, flatJob, stepsJob } from './jobs.js';
import { metered } from './measure.js';
import { articlesOf, REGIONS } from './meter/feeds.js';
import { translationOf } from './meter/parts.js';

const meter = { url: 'http://127.0.0.1' };

function rightDigest({ request }) {
  const [edition] = /\d{4}/.exec(request.input.regions[0].feeds[0]);
  const translated = (feed) =>
    articlesOf(feed, edition)
      .filter(({ isAboutJapan }) => isAboutJapan)
      .map((article) => ({ ...article, ...JSON.parse(translationOf(article.id)) }));
  return digestOf(Object.entries(REGIONS).map(([region, feeds]) => [region, feeds.flatMap(translated)]));
}

test.each([
  ['a missing row', (digest) => digest.replace(/.*\]\(http.*\n/, '')],
  ['an untranslated row', (digest) => digest.replace('訳', '')],
  ['a changed link', (digest) => digest.replace('/articles/', '/')],
  ['rows out of order', (digest) => digest.split('\n').toReversed().join('\n')],
  ["another run's rows", () => rightDigest(stepsJob(meter))],
])('a digest with %s is wrong', (_, spoil) => {
  const job = stepsJob(meter);

  expect(() => job.check(rightDigest(job))).not.toThrow();
  expect(() => job.check(spoil(rightDigest(job)))).toThrow(/rows|Row/);
});

test('a lost leaf is wrong', () => {
  expect(() => flatJob(3).check('2 answered')).toThrow('3 answered');
  expect(() => eachJob(3).check('leaf0\nleaf2\n')).toThrow('leaf1');
});

test('a leaf that was never paid for is wrong, and one paid for twice is counted', async () => {
  const asked = (leaves) => metered({ reset() {}, tally: () => ({ leaves }) }, 15, async () => ({}));

  await expect(asked(14)).rejects.toThrow('14 leaves');
  expect(await asked(17)).toMatchObject({ repeated: 2 });
});
