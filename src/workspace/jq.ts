// The shell's jq holds every number as a double. This gives a long id its digits back, or refuses to guess them.
import type { Command } from 'just-bash/browser';
import { Fault } from '../errors.ts';
import { isLongNumber } from '../numbers.ts';

const NUMBER = /(?<![\w.])\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi;
const LONG_DIGITS = /(?:"([^"\\]{1,100})"\s*:\s*-?)?(?<![\w.])(\d{16,}(?:\.\d+)?)/g;
const TEXT = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;
const PARSES = /\b(tonumber|fromjson)\b/;
const COMPUTES = /[-+*%]|(?<!\/)\/(?!\/)|\b(add|floor|ceil|round|sqrt|pow)\b/;
const COMPARES = /[=!]=|[<>]|\b(unique|group|sort|min|max|index|indices|contains|inside|IN|INDEX)(_by)?\b/;

const withoutTexts = (json: string) => json.replaceAll(TEXT, (text, colon) => (colon ? text : '""'));

const refusal = (digits: string) =>
  new Fault(`jq would round ${digits}, so the command changed no file. Read and Select keep every digit.`);

/** `program` is jq's arguments but for options and files. Throws a Fault where the digits cannot be told. */
function withDigits(output: string, program: string, inputs: string[]): string {
  const code = withoutTexts(program);
  const json = [code, ...(PARSES.test(code) ? [program, ...inputs] : inputs.map(withoutTexts))].join('\n');
  const longs = [...json.matchAll(LONG_DIGITS)].filter(([, , digits]) => isLongNumber(digits));
  if (!longs.length) return output;
  const spellings = Map.groupBy(new Set(longs.map(([, , digits]) => digits!)), (digits) => String(Number(digits)));
  const isAmbiguous = (digits: string) => spellings.get(String(Number(digits)))!.length > 1;
  const words = new Set(program.split(/\W+/));
  const [computes, compares] = [COMPUTES.test(code), COMPARES.test(code)];
  for (const [, key = '', digits = ''] of longs) {
    const isNamed = !/^\w+$/.test(key) || words.has(key);
    if (isNamed && (computes || (compares && isAmbiguous(digits)))) throw refusal(digits);
  }
  return output.replaceAll(NUMBER, (printed) => {
    const [digits = printed, other] = spellings.get(printed) ?? [];
    if (other) throw refusal(digits);
    return digits;
  });
}

/** `fail` hears why the line must stop, as a pipe would hide an exit code. */
export const exactJq =
  (fail: (error: unknown) => void): Command['execute'] =>
  async (args, { origCommand, fs, cwd, stdin }) => {
    const result = await origCommand!(args);
    const inputs = [stdin as unknown as string];
    const program: string[] = [];
    for (const arg of args.filter((one) => !/^--?[a-z-]*$/i.test(one))) {
      const path = fs.resolvePath(cwd, arg);
      if ((await fs.exists(path)) && (await fs.stat(path)).isFile) inputs.push(await fs.readFile(path));
      else program.push(arg);
    }
    try {
      return { ...result, stdout: withDigits(result.stdout, program.join('\n'), inputs) };
    } catch (error) {
      fail(error);
      throw error;
    }
  };
