// A cases file's text to checked cases.
import { isPair, isScalar, visit } from 'yaml';
import type * as z from 'zod';
import { isObject } from '../../json.ts';
import type { Problem } from '../../library/definition.ts';
import { parseYaml, type Path, respaced } from '../../library/frontmatter.ts';
import { suggestion } from '../../library/nearest.ts';
import { type Case, CasesFile, type Check, CHECKS, WrittenCase } from './schema.ts';
import { mistakesIn, type Team } from './team.ts';

const TRIAL_BUDGET = 1;
const TYPED = /^(input|with|schema|limits|approve|turn|max[A-Z].*)$/;

type Report = (path: Path, message: string) => void;

/** Outside the fields that take numbers, `19.90` and `007` are the text that was typed. */
const keepAsTyped: Parameters<typeof parseYaml>[1] = (document) =>
  visit(document, {
    Scalar(_, node, parents) {
      const keys = parents.filter(isPair).map(({ key }) => (isScalar(key) ? String(key.value) : ''));
      if (node.source && typeof node.value !== 'symbol' && !keys.some((key) => TYPED.test(key)))
        node.value = node.source;
    },
  });

function parsed<Shape extends z.ZodObject>(schema: Shape, written: unknown, at: Path, report: Report) {
  const { data, error } = schema.safeParse(written, { reportInput: true });
  for (const issue of error?.issues ?? []) {
    const path = [...at, ...issue.path];
    const name = String(path.findLast((part) => typeof part === 'string') ?? 'file');
    if (issue.code === 'unrecognized_keys') {
      const known = Object.keys(issue.path.length ? schema.shape.limits.unwrap().shape : schema.shape);
      for (const key of issue.keys) report([...path, key], `"${key}" means nothing here. ${suggestion(key, known)}`);
    } else if (issue.input === undefined) report(path, `"${name}" is missing. Add it.`);
    else report(path, `Bad "${name}": ${issue.message.replace(/^Invalid \w+: /, '')}.`);
  }
  return data;
}

function readCheck(written: unknown, at: Path, report: Report): Check | void {
  if (!isObject(written)) return report(at, 'A check is a key and its value, such as "- contains: March".');
  const keys = Object.keys(written);
  const [kind, second] = keys.filter((key): key is keyof typeof CHECKS => Object.hasOwn(CHECKS, key));
  const [first = ''] = keys;
  if (!kind) return report(at, `There is no check "${first}". ${suggestion(first, Object.keys(CHECKS))}`);
  if (second) return report([...at, second], `"${kind}" and "${second}" are two checks. Put "- " before each.`);
  return parsed(CHECKS[kind], written, at, report);
}

function readCase(written: unknown, shared: object, team: Team, at: Path, report: Report): Case | void {
  const own = parsed(WrittenCase, written, at, report);
  if (!own) return;
  const { prompt, turns = [prompt ?? ''], agent, ...rest } = { ...shared, ...own };
  const checks = own.checks.map((check, place) => readCheck(check, [...at, 'checks', place], report));
  if (prompt && own.turns) return report([...at, 'turns'], 'A case has "prompt" or "turns". Remove one.');
  if (!agent) return report(at, 'No agent is named. Add "agent: NAME" to the case, or at the top of the file.');
  if (!checks.every((check) => check !== undefined)) return;
  const budget = rest.limits?.budget ?? team.agentNamed(agent)?.limits.budget ?? TRIAL_BUDGET;
  const read = { ...rest, agent, turns, checks, limits: { ...rest.limits, budget } };
  for (const [path, message] of mistakesIn(read, team)) {
    const isInherited = Object.hasOwn(shared, path[0]!) && !Object.hasOwn(own, path[0]!) && path[0] !== 'input';
    report(isInherited ? path : [...at, ...path], message);
  }
  return read;
}

export function readCases(file: string, text: string, team: Team): { cases: Case[]; problems: Problem[] } {
  const lines = text.split(/\r\n?|\n/);
  const parse = (given: string[]) => parseYaml(given.join('\n'), keepAsTyped, 'The file');
  const strict = parse(lines);
  const { data, lineOf, failure } = strict.failure ? parse(lines.map(respaced)) : strict;
  if (failure) return { cases: [], problems: [{ file, severity: 'error', ...failure }] };

  const problems = new Map<string, Problem>();
  const report: Report = (path, message) => {
    const line = lineOf(path);
    problems.set(`${line} ${message}`, { file, line, severity: 'error', message });
  };
  const { cases: written = [], ...shared } = parsed(CasesFile, data, [], report) ?? {};
  const places = new Map<string, Path>();
  const cases = written.flatMap((one, place) => {
    const read = readCase(one, shared, team, ['cases', place], report);
    if (!read) return [];
    const [here, first] = [['cases', place, 'id'], places.get(read.id)];
    if (first) report(here, `The case on line ${lineOf(first)} is "${read.id}" too. Rename one.`);
    else places.set(read.id, here);
    return [read];
  });
  return { cases, problems: [...problems.values()].toSorted((a, b) => a.line - b.line) };
}
