import MarkdownIt from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';

/** Reads untrusted Markdown for showing: HTML stays text, and only http(s) addresses are links. */
export function createReader() {
  const reader = new MarkdownIt({ linkify: true }).use(cjkFriendly);
  reader.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  reader.validateLink = (url) => /^https?:\/\//i.test(url);
  return reader;
}
