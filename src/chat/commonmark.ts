import MarkdownIt from 'markdown-it';

/** Reads reports for showing: HTML stays text, nothing is an image, and only http(s) addresses are links. */
export const commonMark = new MarkdownIt({ linkify: true }).disable('image');
commonMark.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
commonMark.validateLink = (url) => /^https?:\/\//i.test(url);
