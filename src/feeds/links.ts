const CLEAN_LINK = /^https?:\/\/[^\s\p{Cc}<>"\\/][^\s\p{Cc}<>"\\]*$/u;

/** An absolute http(s) URL, or ''. One that needs no repair keeps its publisher's spelling. */
export function absoluteLink(stated: string | undefined, base?: string): string {
  const link = stated?.trim().replace(/&(?:amp|#0*38);/g, '&');
  if (!link) return '';
  if (CLEAN_LINK.test(link) && URL.canParse(link)) return link;
  const url = URL.parse(link, base || undefined);
  return url && /^https?:$/.test(url.protocol) ? url.href : '';
}
