// Seven invented feeds, with the sizes and shapes of those that the news team reads.
import { hash } from 'node:crypto';

export const WORDS = ['Japan', 'Tokyo'];
export const REGIONS = { americas: ['us'], europe: ['eu', 'uk'], asia: ['kr', 'in', 'tw'], africa: ['af'] };

const ENGLISH = 'Japan opens a night train between its two largest cities after years of trials';
const OTHER_NEWS = 'Harbour council approves a new ferry timetable after a long winter of delays';
const STANDFIRST =
  'The operator expects the first month to sell out, and says that fares will stay below those of the airlines until a review planned for next spring.';

const search = (headline, language) => ({ isSearch: true, size: 100, aboutJapan: 100, headline, language });
const general = (size, aboutJapan) => ({ isSearch: false, size, aboutJapan, headline: ENGLISH, language: 'en' });

export const FEEDS = {
  us: search(ENGLISH, 'en'),
  eu: general(50, 3),
  uk: general(20, 4),
  kr: search('일본, 수년간의 시험 끝에 양대 도시 잇는 야간열차 운행 시작', 'ko'),
  in: search(ENGLISH, 'en'),
  tw: search('日本歷經多年試運轉 連結兩大城市的夜行列車正式上路', 'zh-TW'),
  af: general(30, 0),
};

/** Feed, position and edition. It stands in each title, so that a translation can be traced to its article. */
export const ARTICLE_ID = /[a-z]{2}\d{2}e\d{4}/;

/** A search feed links through a redirect of about 290 characters, as Google News does. */
function linkOf(feed, position) {
  const opaque = hash('sha512', `${feed}${position}`, 'base64url');
  return FEEDS[feed].isSearch
    ? `https://search.example/rss/articles/${opaque.repeat(3)}`
    : `https://${feed}.example/world/${opaque.slice(0, 60)}`;
}

/** Out of date order, and no two at the same time. */
export function articlesOf(feed, edition) {
  const { size, aboutJapan, headline } = FEEDS[feed];
  const second = Object.keys(FEEDS).indexOf(feed);
  return Array.from({ length: size }, (_, position) => {
    const id = `${feed}${String(position).padStart(2, '0')}e${edition}`;
    const isAboutJapan = (position * 7) % size < aboutJapan;
    return {
      id,
      isAboutJapan,
      title: `${isAboutJapan ? headline : OTHER_NEWS} ${id}`,
      link: linkOf(feed, position),
      source: `The ${feed.toUpperCase()} Example`,
      published: new Date(Date.UTC(2026, 3, 1, 0, (position * 43) % 101, second)).toUTCString(),
    };
  });
}

export function xmlOf(feed, edition) {
  const { isSearch, language } = FEEDS[feed];
  const items = articlesOf(feed, edition).map(
    ({ title, link, source, published }) => `<item>
<title>${title}</title>
<link>${link}</link>
<guid>${link}</guid>
<pubDate>${published}</pubDate>
<description>${isSearch ? `&lt;a href="${link}"&gt;${title}&lt;/a&gt; ${source}` : STANDFIRST}</description>
<source url="https://${feed}.example">${source}</source>
</item>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"><channel><title>${feed}</title><language>${language}</language>${items.join('')}</channel></rss>`;
}
