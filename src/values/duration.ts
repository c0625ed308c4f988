import { Fault } from '../errors.ts';

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

export function secondsOf(duration: string): number {
  const [, amount, unit = ''] = /^(\d{1,9}(?:\.\d+)?) ?([smhdw])$/.exec(duration.trim()) ?? [];
  const seconds = SECONDS[unit];
  if (!seconds) throw new Fault(`"${duration}" is not a duration. Write a number and s, m, h, d or w, such as 3d.`);
  return Number(amount) * seconds;
}
