const CLEAN_LINK = /^https?:\/\/[^\s\p{Cc}<>"\\/][^\s\p{Cc}<>"\\]*$/u;

const MAX_BASE_LENGTH = 2048;

/** Every relative link repeats its base, so an outsize one is not used. */
export const resolve = (link: string, base = '') =>
  URL.parse(link, base && base.length <= MAX_BASE_LENGTH ? base : undefined);

/** An absolute http(s) URL, or ''. One that needs no repair keeps its publisher's spelling. */
export function absoluteLink(stated: string | undefined, base?: string): string {
  const link = stated?.trim().replace(/&(?:amp|#0*38);/g, '&');
  if (!link) return '';
  if (CLEAN_LINK.test(link) && URL.canParse(link)) return link;
  const url = resolve(link, base);
  return url && /^https?:$/.test(url.protocol) ? url.href : '';
}
