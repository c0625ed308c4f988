// Names are global. When teams share one, each is known as `team:name`, and by the short name within its team.
import { someOf } from '../format.ts';
import type { Placed } from './layout.ts';
import { Text } from './schemas.ts';
import { field } from './source.ts';

export type Named<File extends Placed = Placed> = File & {
  name: string;
  /** False if the file cannot be read, or another has its name. */
  loads: boolean;
};

const GOOD_NAME = /^[^-/:\p{Cc}][^:\p{Cc}]{0,255}$/u;
const qualified = (team: string, name: string) => (team ? `${team.replaceAll('/', ':')}:${name}` : name);

export const shortName = (name: string): string => name.slice(name.lastIndexOf(':') + 1);

export function resolveName(name: string, team: string, known: Pick<Set<string>, 'has' | 'keys'>): string | undefined {
  const exact = [qualified(team, name), name].find((candidate) => known.has(candidate));
  if (exact) return exact;
  // A plugin's prefix, as in `kit:reviewer`, may be added or left off while only one name fits.
  const short = shortName(name);
  const fits = [...known.keys()].filter((one) => one.endsWith(`:${name}`) || one === short);
  return fits.length === 1 ? fits[0] : undefined;
}

export function agentName({ source, stem }: Placed): string {
  if (source.failure) return /^\s*name: *["']?([^\s"']+)/m.exec(source.text)?.[1] ?? stem;
  const name = field(source, 'name', Text);
  if (!name) source.warn(['name'], `There is no name, so it is called "${stem}" after its file. Add "name: ${stem}".`);
  else if (!GOOD_NAME.test(name)) {
    source.error(['name'], `Bad name "${name}". Use up to 256 characters, with no ":" and no leading "-" or "/".`);
  }
  return name || stem;
}

export function nameAll<File extends Placed>(files: File[], nameOf: (file: File) => string): Named<File>[] {
  const named = files.map((file) => ({ ...file, name: nameOf(file), loads: !file.source.failure }));
  for (const [name, sharers] of Map.groupBy(named, (file) => file.name)) {
    const teams = Map.groupBy(sharers, ({ team }) => team);
    for (const [team, [first, ...repeats]] of teams) {
      for (const repeat of repeats) {
        repeat.loads = false;
        repeat.source.error(
          ['name'],
          `Duplicate name "${name}": ${first?.source.file} has it too. Rename one of them.`,
        );
      }
      if (teams.size === 1 || !team) continue;
      const others = sharers.filter((other) => other.team !== team).map(({ source }) => source.file);
      const remedy = `Outside its team, call this one "${qualified(team, name)}", or rename it.`;
      first?.source.warn(
        ['name'],
        `Duplicate name "${name}": another team has it too (${someOf(others, 3)}). ${remedy}`,
      );
    }
    if (teams.size > 1) for (const file of sharers) file.name = qualified(file.team, name);
  }
  return named;
}
