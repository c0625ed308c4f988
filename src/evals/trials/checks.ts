// Grades a trial from what the runtime recorded.
import { isObject, type Json, type JsonObject, textOf } from '../../json.ts';
import { shortName } from '../../library/names.ts';
import type { CallView, Ending } from '../../tree/views.ts';
import { readAnswer } from '../../values/answer.ts';
import { outputProblems } from '../../values/fields.ts';
import { hasMarkup } from '../../values/template.ts';
import { regexOf } from '../../workspace/patterns.ts';
import type { Check } from '../cases/schema.ts';

export interface Action {
  name: string;
  args: JsonObject;
  agent: string;
  status: CallView['status'];
  /** Its arguments may be templates, which were filled in when it ran. */
  templated?: true;
}

export interface Evidence {
  ending: Ending;
  reason: string | null;
  /** One for each turn that was answered. */
  replies: Json[];
  actions: Action[];
  agents: string[];
  calls: number;
  usd: number;
  seconds: number | null;
}

export interface Graded {
  /** The same in every trial, so that `compare` can follow it. */
  check: string;
  ok: boolean;
  detail?: string | undefined;
  model_graded?: true;
}

type CallCheck = Extract<Check, { by?: string | undefined }>;

const readable = (text: string) =>
  text
    .normalize('NFKC')
    .replaceAll(/\\([!-/:-@[-`{-~])/g, '$1')
    .replaceAll(/[‘’]/g, "'");
const plain = (text: string) => readable(text).toLowerCase().replaceAll(/\s+/g, ' ').trim();
export const hasText = (text: string, part: string) => plain(text).includes(plain(part));

const isAgent = (name: string, meant: string) => name === meant || shortName(name) === meant;

/** With `hopeful`, a template is taken to fit anything. */
function fits(wanted: Json, actual: Json | undefined, hopeful: boolean): boolean {
  if (actual === undefined) return wanted === null;
  if (hopeful && typeof actual === 'string' && hasMarkup(actual)) return true;
  if (Array.isArray(wanted)) {
    const isAsLong = Array.isArray(actual) && actual.length === wanted.length;
    return isAsLong && wanted.every((item, at) => fits(item, actual[at], hopeful));
  }
  if (!isObject(wanted)) return plain(textOf(wanted)) === plain(textOf(actual));
  if (!isObject(actual)) return wanted.contains !== undefined && hasText(textOf(actual), textOf(wanted.contains));
  return Object.entries(wanted).every(([key, value]) => fits(value, actual[key], hopeful));
}

function gradeCall(check: CallCheck, actions: Action[]): Graded {
  const [tool, wanted] = 'called' in check ? [check.called, true] : [check.notCalled, false];
  const { with: args = {}, by, status = wanted ? 'done' : 'any' } = check;
  const terms = [check.with && `with ${JSON.stringify(args)}`, by && `by ${by}`, check.status && `(${status})`];
  const name = [wanted ? 'called' : 'did not call', tool, ...terms].filter(Boolean).join(' ');
  const made = actions.filter((action) => action.name === tool);
  const counted = made.filter((one) => (!by || isAgent(one.agent, by)) && ['any', one.status].includes(status));
  const found = counted.some((action) => fits(args, action.args, false));
  if (!found && counted.some((action) => action.templated && fits(args, action.args, true))) {
    return { check: name, ok: false, detail: 'An argument was written as a template, so its value is not known.' };
  }
  const seen = made.slice(0, 3).map((one) => `${one.agent}: ${JSON.stringify(one.args)} (${one.status})`);
  return { check: name, ok: found === wanted, detail: seen.join('; ') || 'It was never called.' };
}

/** Gives nothing for a rubric, which takes a model, or for a time that is not known. */
function grade(check: Check, evidence: Evidence): Graded | undefined {
  const { replies, agents, ending } = evidence;
  const onText = (name: string, turn: number | undefined, holds: (text: string) => boolean): Graded => {
    const read = turn ? replies.slice(turn - 1, turn) : replies;
    const graded = { check: turn ? `reply ${turn} ${name}` : `answer ${name}` };
    if (!read.length) return { ...graded, ok: false, detail: 'There was no reply.' };
    return { ...graded, ok: holds(read.map(textOf).join('\n')) };
  };
  const matches = (pattern: string, text: string) =>
    [readable(text), text].some((form) => regexOf(pattern, { ignoreCase: true }).matcher(form).find());
  const ran = (agent: string) => agents.some((name) => isAgent(name, agent));
  const atMost = (name: string, most: number, took: number) => ({
    check: `at most ${name}`,
    ok: took <= most,
    detail: `It took ${took}.`,
  });

  if ('contains' in check)
    return onText(`contains "${check.contains}"`, check.turn, (text) => hasText(text, check.contains));
  if ('lacks' in check) return onText(`lacks "${check.lacks}"`, check.turn, (text) => !hasText(text, check.lacks));
  if ('matches' in check)
    return onText(`matches /${check.matches}/`, check.turn, (text) => matches(check.matches, text));
  if ('notMatches' in check)
    return onText(`does not match /${check.notMatches}/`, check.turn, (text) => !matches(check.notMatches, text));
  if ('called' in check || 'notCalled' in check) return gradeCall(check, evidence.actions);
  if ('ran' in check) return { check: `${check.ran} ran`, ok: ran(check.ran) };
  if ('notRan' in check) return { check: `${check.notRan} did not run`, ok: !ran(check.notRan) };
  if ('schema' in check) {
    const last = replies.at(-1) ?? null;
    const answer = typeof last === 'string' ? readAnswer(last).answer : last;
    const problems = outputProblems({ answer: check.schema }, { answer });
    return { check: `answer fits ${JSON.stringify(check.schema)}`, ok: !problems.length, detail: problems.join(' ') };
  }
  if ('ends' in check)
    return { check: `ends ${check.ends}`, ok: ending === check.ends, detail: evidence.reason ?? `It ended ${ending}.` };
  if ('maxCalls' in check) return atMost(`${check.maxCalls} model calls`, check.maxCalls, evidence.calls);
  if ('maxCost' in check) return atMost(`$${check.maxCost}`, check.maxCost, evidence.usd);
  if ('maxSeconds' in check && evidence.seconds !== null)
    return atMost(`${check.maxSeconds} s`, check.maxSeconds, evidence.seconds);
  return undefined;
}

const LONGEST_DETAIL = 500;

export function gradeAll(checks: Check[], evidence: Evidence): Graded[] {
  const all: Check[] = checks.some((check) => 'ends' in check) ? checks : [{ ends: 'done' }, ...checks];
  return all
    .flatMap((check) => grade(check, evidence) ?? [])
    .map(({ check, ok, detail }) => ({ check, ok, detail: ok ? undefined : detail?.slice(0, LONGEST_DETAIL) }));
}
