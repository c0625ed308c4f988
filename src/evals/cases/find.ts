import { existsSync, globSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Fault } from '../../errors.ts';
import { suggestion } from '../../library/nearest.ts';
import type { Case } from './schema.ts';

const NAMES = ['cases.yaml', 'cases.yml'];

/** The folder's cases file, or else the one to write. */
export const casesIn = (folder: string): string =>
  NAMES.map((name) => join(folder, name)).find(existsSync) ?? join(folder, NAMES[0]!);

/** `given` is a team, a folder or a file. Without it, the agents folder must have only one cases file. */
export function findCases(given: string | undefined, agents: string): string {
  if (given && statSync(given, { throwIfNoEntry: false })?.isFile()) return given;
  const folders = given ? [join(agents, given), given] : [agents];
  const found = folders.map(casesIn).find(existsSync);
  if (found) return relative('.', found);

  const all = globSync('*/cases.{yaml,yml}', { cwd: agents });
  if (!given && all.length === 1) return relative('.', join(agents, all[0]!));
  const teams = all.map((file) => dirname(file));
  if (!given && teams.length) throw new Fault(`Name a team: ${teams.join(', ')}.`);
  const remedy = teams.length ? suggestion(given!, teams) : 'Write one, as docs/evals.md shows.';
  throw new Fault(`There is no ${relative('.', casesIn(folders[0]!))}. ${remedy}`, 'not_found');
}

/** The cases with any of these ids or tags. */
export function chooseCases(cases: Case[], only: string[] | undefined): Case[] {
  if (!only) return cases;
  const wanted = new Set(only.flatMap((names) => names.split(',')).map((name) => name.trim()));
  const known = new Set(cases.flatMap(({ id, tags }) => [id, ...tags]));
  const [unknown] = wanted.difference(known);
  if (unknown !== undefined) throw new Fault(`--only: no case or tag is "${unknown}". ${suggestion(unknown, known)}`);
  return cases.filter(({ id, tags }) => [id, ...tags].some((name) => wanted.has(name)));
}
