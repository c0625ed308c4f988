// The reference job's report, for whoever writes it without a template.

export const COLUMNS = '| 見出し | 媒体 | 要約 | リンク |\n|---|---|---|---|\n';
export const NO_ARTICLES = '記事なし\n';

export const newest = (articles) =>
  articles.toSorted((a, b) => Date.parse(b.published) - Date.parse(a.published)).slice(0, 5);

export const rowOf = ({ headline, source, summary, link }) =>
  `| ${headline} | ${source} | ${summary} | [記事](${link}) |\n`;

const tableOf = (articles) => (articles.length > 0 ? COLUMNS + newest(articles).map(rowOf).join('') : NO_ARTICLES);

/** Takes pairs of a region and its translated articles. */
export const digestOf = (sections) =>
  sections.map(([region, articles]) => `## ${region}\n\n${tableOf(articles)}`).join('\n');
