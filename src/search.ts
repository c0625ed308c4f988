// How typed words are looked for, on the server and in the page.

export const LONGEST_SEARCH = 500;

/** Without case or width, so that `ｒｅｐｏｒｔ` finds `Report` and `ﾆｭｰｽ` finds `ニュース`. */
export const folded = (text: string) => text.normalize('NFKC').toLowerCase().toUpperCase();

/** A text matches when it holds every one of these, in any order. */
export const termsOf = (search: string) => folded(search).match(/\S+/g) ?? [];
