import { parseArgs } from 'node:util';
import { Fault, messageOf } from '../errors.ts';

export interface Option {
  type: 'string' | 'boolean';
  multiple?: true;
  /** What stands for its value in the help. */
  value?: string;
  help: string;
}

export type Values<Options extends Record<string, Option>> = {
  [Name in keyof Options]?: Options[Name] extends { multiple: true }
    ? string[]
    : Options[Name]['type'] extends 'string'
      ? string
      : boolean;
};

interface Definition<Options extends Record<string, Option>> {
  /** Its arguments, such as `ID [NODE]` or `ID...`, which is also what they are counted against. */
  usage: string;
  about: string;
  options: Options;
  /** Gives the exit code, if it is not 0. */
  run(values: Values<Options>, args: string[]): Promise<number | void>;
}

export type Command = (name: string, argv: string[]) => Promise<number | void>;

export function listing(rows: [term: string, meaning: string][]) {
  const width = Math.max(...rows.map(([term]) => term.length));
  return rows.map(([term, meaning]) => `  ${term.padEnd(width)}  ${meaning}`).join('\n');
}

function parse(name: string, args: string[], options: Record<string, Option>) {
  try {
    return parseArgs({ args, allowPositionals: true, options: { ...options, help: { type: 'boolean', short: 'h' } } });
  } catch (error) {
    const cause = messageOf(error).replace(/\. To specify a positional.*/s, '');
    throw new Fault(`${cause.replace(/\.$/, '')}. See \`edaha ${name} --help\`.`);
  }
}

export function defineCommand<const Options extends Record<string, Option>>(definition: Definition<Options>): Command {
  const { about, options } = definition;
  const words = definition.usage.split(' ').filter(Boolean);
  const least = words.filter((word) => !word.startsWith('[')).length;
  const most = definition.usage.includes('...') ? Infinity : words.length;

  return async (name, argv) => {
    const usage = ['Usage: edaha', name, ...words, '[options]'].join(' ');
    const { values, positionals } = parse(name, argv, options);
    if (values.help) {
      const flags = listing(
        Object.entries(options).map(([flag, { value = '', help }]) => [`--${flag} ${value}`, help]),
      );
      return console.log(`${usage}\n\n${about}\n\nOptions:\n${flags}`);
    }
    if (positionals.length < least) throw new Fault(`${words[positionals.length]} is missing. ${usage}`);
    if (positionals.length > most) throw new Fault(`"${positionals[most]}" is one argument too many. ${usage}`);
    const empty = Object.entries(values).find(([, value]) => [value as unknown].flat().includes(''));
    if (empty) throw new Fault(`--${empty[0]} was given an empty value.`);
    return definition.run(values as Values<Options>, positionals);
  };
}
