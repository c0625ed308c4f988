import { escapeUTF8 } from 'entities';

/** An RSS feed of items `{title, link, description, published, source}`; any field may be left out. */
export function rss(items, { title = 'Example Times', language = 'en' } = {}) {
  const tag = (name, text) => (text === undefined ? '' : `<${name}>${escapeUTF8(text)}</${name}>`);
  const entries = items.map(
    (item) =>
      `<item>${tag('title', item.title)}${tag('link', item.link)}${tag('source', item.source)}` +
      // A description holds HTML, so plain text in it is escaped twice.
      tag('description', item.description && escapeUTF8(item.description)) +
      `${tag('pubDate', item.published && new Date(item.published).toUTCString())}</item>`,
  );
  const channel = `${tag('title', title)}${tag('language', language)}${entries.join('')}`;
  return () =>
    new Response(`<?xml version="1.0"?><rss version="2.0"><channel>${channel}</channel></rss>`, {
      headers: { 'content-type': 'application/rss+xml; charset=utf-8' },
    });
}

async function respond(page, request) {
  if (typeof page === 'function') return respond(await page(request), request);
  if (page instanceof Response) return page;
  if (typeof page === 'number') return new Response(null, { status: page });
  if (typeof page !== 'string') return Response.json(page);
  const type = page.trimStart().startsWith('<') ? 'text/html' : 'text/plain';
  return new Response(page, { headers: { 'content-type': `${type}; charset=utf-8` } });
}

/**
 * Canned pages by URL, with `*` for any other. A page is text or HTML, a value (sent as JSON), an HTTP status, or a
 * function of the request that returns one of those or a `Response`. A fetch of any other URL is a surprise.
 */
export function cannedWeb(pages = {}) {
  const fetched = [];
  const surprises = [];
  return {
    /** The URLs asked for since the last `verify`. */
    fetched,
    serve: (next) => {
      pages = next ?? {};
    },
    answer: (request) => {
      fetched.push(request.url);
      const page = pages[request.url] ?? pages['*'];
      if (page === undefined) surprises.push(request.url);
      return respond(page ?? 404, request);
    },
    verify() {
      fetched.length = 0;
      const urls = new Set(surprises.splice(0));
      if (urls.size > 0) throw new Error(`Surprise fetch of ${[...urls].join(', ')}`);
    },
  };
}
