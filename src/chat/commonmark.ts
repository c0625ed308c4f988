import MarkdownIt from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';

/** Reads reports for showing: HTML stays text, nothing is an image, and only http(s) addresses are links. */
export const commonMark = new MarkdownIt({ linkify: true }).use(cjkFriendly).disable('image');
commonMark.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
commonMark.validateLink = (url) => /^https?:\/\//i.test(url);
