// Numbers, names and text as people and models are shown them.
const inNumber = (number: number, noun: string) => (number === 1 ? noun : `${noun}s`);

export const count = (number: number, noun: string) => `${number.toLocaleString('en')} ${inNumber(number, noun)}`;

/** Its digits are not grouped, so that a model can pass the number on. */
export const plainCount = (number: number, noun: string) => `${number} ${inNumber(number, noun)}`;

export const dollars = (usd: number) => (usd > 0 && usd < 0.0001 ? '<$0.0001' : `$${usd.toFixed(usd < 1 ? 4 : 2)}`);

export function duration(milliseconds: number) {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 60) return `${seconds.toFixed(1)}s`;
  const rest = (amount: number) => String(Math.floor(amount % 60)).padStart(2, '0');
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m${rest(seconds)}s` : `${Math.floor(minutes / 60)}h${rest(minutes)}m`;
}

export const modelName = (model: string | null) => model?.replace(/^claude-/, '') ?? 'steps';

/** The first `length` code units, less half a surrogate pair. */
export const startOf = (text: string, length: number) =>
  text.slice(0, Math.max(0, length)).replace(/[\uD800-\uDBFF]$/, '');

/** The first few names, for a message that must stay short. */
export const someOf = (names: string[], most = 8): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');

/** An address's query and credentials may be secret, so a message that others will read leaves them out. */
export const withoutQueries = (text: string): string =>
  text.replace(/\bhttps?:\/\/[^\s"<>]+/gi, (written) => {
    const [after] = /[.,:;)]{0,3}$/.exec(written)!;
    const address = written.slice(0, written.length - after.length);
    return address.replace(/\/\/[^/?#]*@/, '//').replace(/[?#].*/, '?…') + after;
  });
