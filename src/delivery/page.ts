// A report as a page, with no script and nothing loaded from elsewhere.
import { createHash } from 'node:crypto';
import { commonMark } from '../chat/commonmark.ts';
import { startOf } from '../format.ts';

const STYLE = `
:root { color-scheme: light dark; --line: color-mix(in srgb, currentColor 18%, transparent); }
body { max-width: 50rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem; font: 1.0625rem/1.65 system-ui, sans-serif; overflow-wrap: break-word; }
h1, h2, h3 { line-height: 1.25; margin: 1.6em 0 0.6em; }
a { color: light-dark(#17694a, #7fd4ae); }
table { display: block; overflow-x: auto; border-collapse: collapse; font-size: 0.95em; }
th, td { padding: 0.5em 0.75em; border-bottom: 1px solid var(--line); text-align: start; vertical-align: top; }
[data-align=center] { text-align: center; }
[data-align=right] { text-align: right; }
[data-align=left] { text-align: left; }
pre { overflow-x: auto; padding: 0.75em 1em; border: 1px solid var(--line); border-radius: 6px; }
code { font: 0.9em ui-monospace, monospace; }
blockquote { margin-inline: 0; padding-inline-start: 1em; border-inline-start: 3px solid var(--line); }
hr { border: 0; border-top: 1px solid var(--line); }
`;

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': [
    "default-src 'none'",
    `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ].join('; '),
  // The address is the key, so it must not travel with a click.
  'referrer-policy': 'no-referrer',
  'cache-control': 'private, no-store',
  'x-robots-tag': 'noindex',
  'x-content-type-options': 'nosniff',
};

type Token = ReturnType<typeof commonMark.parse>[number];

const LONGEST_TITLE = 120;

/** The words of the first heading. */
function titleOf(tokens: Token[]): string {
  const heading = tokens.find((_, at) => tokens[at - 1]?.type === 'heading_open');
  const words = heading?.children?.map(({ type, content }) => (type.endsWith('break') ? ' ' : content)).join('');
  return startOf(words || 'Report', LONGEST_TITLE);
}

/** The policy allows no `style` attribute, which is how the parser aligns a table's cell. */
function alignByRule(cell: Token): void {
  const side = /text-align:(\w+)/.exec(String(cell.attrGet('style')))?.[1];
  if (side) cell.attrs = [['data-align', side]];
}

export function pageOf(report: string, status = 200): Response {
  const tokens = commonMark.parse(report, {});
  tokens.forEach(alignByRule);
  const html = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${commonMark.utils.escapeHtml(titleOf(tokens))}</title>
<style>${STYLE}</style>
<main>${commonMark.renderer.render(tokens, commonMark.options, {})}</main>
`;
  return new Response(html, { status, headers: HEADERS });
}
