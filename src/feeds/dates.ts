/** Zone names by their hours ahead of UTC. */
const ZONE_NAMES = {
  '-10': 'HST',
  '-9': 'AKST',
  '-8': 'PST AKDT',
  '-7': 'MST PDT',
  '-6': 'CST MDT',
  '-5': 'EST CDT COT PET',
  '-4': 'AST EDT CLT',
  '-3.5': 'NST',
  '-3': 'ADT ART BRT CLST',
  '-2.5': 'NDT',
  '0': 'Z UT UTC GMT WET',
  '1': 'BST CET MET MEZ WAT WEST',
  '2': 'CAT CEST EET MEST MESZ SAST',
  '3': 'EAT EEST IDT MSK TRT',
  '3.5': 'IRST',
  '4': 'GST',
  '5': 'PKT',
  '5.5': 'IST',
  '5.75': 'NPT',
  '7': 'ICT WIB',
  '8': 'AWST HKT MYT PHT SGT WITA',
  '9': 'JST KST WIT',
  '9.5': 'ACST',
  '10': 'AEST',
  '10.5': 'ACDT',
  '11': 'AEDT',
  '12': 'NZST',
  '13': 'NZDT',
};
const ZONES = new Map(
  Object.entries(ZONE_NAMES).flatMap(([hours, names]) =>
    names.split(' ').map((name) => [name, Number(hours)] as const),
  ),
);
/** Names that mean another zone to the speakers of a language. */
const LOCAL_ZONES = new Map([
  ['zh CST', 8],
  ['he IST', 2],
  ['ar AST', 3],
]);

const ENGLISH_MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const MONTH_LANGUAGES = ['de', 'es', 'fr', 'it', 'pt', 'nl', 'sv', 'da', 'pl', 'tr', 'id', 'ru', 'uk'];

const DAY_FORMS = [
  /(?<year>\d{4}) ?[-/.年년] ?(?<month>\d\d?) ?[-/.月월] ?(?<day>\d\d?)/,
  /(?<!\d)(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?:de )?(?<month>\p{L}{3,})\.?,?[ -](?:de )?(?<year>\d{4}|\d\d)(?![\d:])/u,
  /(?<month>\p{L}{3,})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})/u,
  /(?<month>\p{L}{3,}) (?<day>\d\d?)(?= \d\d:.* (?<year>\d{4})$)/u,
  /(?<!\d)(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})/,
  /^(?<year>\d{4})-(?<month>\d\d)$/,
];
const TIME = /(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)? ?(?:([ap])\.?m\b\.?)? ?(.*)/i;
const OFFSET = /^(?:GMT|UTC?)? ?([-+−])(\d\d?):?(\d\d)?(?!\d)/;

let foreignMonths: string[][] | undefined;

function monthsIn(language: string): string[] {
  const format = new Intl.DateTimeFormat(language, { day: 'numeric', month: 'long', timeZone: 'UTC' });
  const nameOf = (month: number) => format.formatToParts(Date.UTC(2000, month)).find(({ type }) => type === 'month');
  return ENGLISH_MONTHS.map((_, month) => nameOf(month)?.value.toLowerCase() ?? '');
}

/** Counts from 0; -1 for no month. */
function monthOf(stated: string): number {
  if (/^\d/.test(stated)) return Number(stated) - 1;
  const indexIn = (months: string[]) => months.findIndex((name) => name.startsWith(stated.toLowerCase()));
  const english = indexIn(ENGLISH_MONTHS);
  if (english >= 0) return english;
  foreignMonths ??= MONTH_LANGUAGES.map(monthsIn);
  return foreignMonths.map(indexIn).find((month) => month >= 0) ?? -1;
}

function hoursAhead(zone: string, language: string): number | undefined {
  const [, sign, hours, minutes = 0] = OFFSET.exec(zone) ?? [];
  if (sign) return (sign === '+' ? 1 : -1) * (Number(hours) + Number(minutes) / 60);
  const name = /[A-Z]+/.exec(zone)?.[0] ?? 'UTC';
  return LOCAL_ZONES.get(`${language.slice(0, 2).toLowerCase()} ${name}`) ?? ZONES.get(name);
}

/** Milliseconds from the day's midnight in UTC. */
function timeOf(text: string, language: string): number | undefined {
  const [, hour = 0, minute = 0, second = 0, fraction = 0, half, zone = ''] = TIME.exec(text) ?? [];
  const ahead = hoursAhead(zone.toUpperCase(), language);
  if (ahead === undefined || Number(hour) > 24 || Number(minute) > 59 || Number(second) > 60) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  return Math.round((hours - ahead) * 3_600_000 + Number(minute) * 60_000 + Number(`${second}.${fraction}`) * 1000);
}

/**
 * A date in UTC, or null for one that cannot be read without a guess. `Date.parse` will not do: it knows only American
 * zone names, takes a date without a zone as the machine's local time, and finds a date in nearly any text.
 */
export function parseDate(text: string, language: string): string | null {
  if (text.length > 100) return null;
  if (/^\d{10}(?:\d{3})?$/.test(text)) return new Date(Number(text.padEnd(13, '0'))).toISOString();
  for (const form of DAY_FORMS) {
    const found = form.exec(text);
    if (!found?.groups) continue;
    const { year = '', month: monthName = '', day = '1' } = found.groups;
    const fullYear = Number(year) + (year.length === 4 ? 0 : Number(year) < 70 ? 2000 : 1900);
    const month = monthOf(monthName);
    const midnight = new Date(Date.UTC(fullYear, month, Number(day)));
    // A day past the month's end rolls over, and year 1 is a placeholder.
    if (midnight.getUTCMonth() !== month || fullYear < 1000) continue;
    const time = timeOf(text.replace(found[0], ' '), language);
    return time === undefined ? null : new Date(midnight.getTime() + time).toISOString();
  }
  return null;
}
