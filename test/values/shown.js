import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';

/** Renders with a parser that the product does not use, set to let everything through. */
export const htmlOf = (markdown, { github = true } = {}) =>
  micromark(markdown, {
    allowDangerousHtml: true,
    allowDangerousProtocol: true,
    extensions: github ? [gfm()] : [],
    htmlExtensions: github ? [gfmHtml()] : [],
  });

const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' };
export const squeezed = (text) => text.replace(/\s+/g, ' ').trim();
export const textIn = (html) =>
  squeezed(html.replace(/<[^>]*>/g, '').replace(/&(?:lt|gt|quot|amp);/g, (entity) => ENTITIES[entity]));
export const tagsIn = (html) => Array.from(html.matchAll(/<([^\s/>]+)/g), ([, tag]) => tag);
export const hrefsIn = (html) => Array.from(html.matchAll(/<a href="([^"]*)"/g), ([, href]) => textIn(href));
