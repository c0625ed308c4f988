// An audit as Markdown. Whatever came from a file, a record or a model goes through `text`.
import { count, someOf } from '../../format.ts';
import { codeBlock } from '../../values/escape.ts';
import { listOf, section, tableOf, text, UNITS } from '../compare/format.ts';
import type { Reading, Remark } from './prompts.ts';
import type { Saving } from './savings.ts';
import { FEWEST_RUNS, HEAVY_RATIO, HEAVY_SHARE, HEAVY_TOKENS, USUALLY } from './thresholds.ts';
import type { Audit, Finding } from './verdicts.ts';

/** Tells a plan that may be replaced from a file of the user's own. */
export const PLAN_MARK = '<!-- Written by edaha audit, which replaces this file. -->';

const RUNS_SHOWN = 5;

const CHANGES: Record<Finding['verdict'], (others: string) => string> = {
  keep: () => 'Leave it as it is.',
  'as-tool': () => 'Leave it a sub-agent, called like a tool: a narrow question in, a short answer out.',
  merge: (other) => `Make one agent of it and ${other}. The saving is the pair's.`,
  fold: (callers) => `Have ${callers} do its work. If it is there to check that work, keep it.`,
  pin: () => 'Write its calls as steps. Its tools still take their time, so it may save fewer seconds.',
  undecided: () => 'Record more runs that use it, or remove it if none would.',
};

const percent = (share: number) => `${share * 100}%`;

const RULES = `A sub-agent earns its context if, in ${percent(HEAVY_SHARE)} of its starts, it reads at least \
${count(HEAVY_TOKENS, 'token')} and ${HEAVY_RATIO} times what it gives back; if, in ${percent(USUALLY)}, it runs beside \
another agent or works on what another made; if it has its own permissions or owner; or if trials go worse with it \
folded. A verdict from records needs ${FEWEST_RUNS} runs. Tokens read are estimated from the size of results. Savings \
are estimates for a run that uses the agent, and say nothing of quality: test each change with \`edaha eval\` and \
\`edaha compare\`.`;

export function describeSaving(saving: Saving | undefined): string {
  if (!saving) return '';
  const calls = count(Number(saving.calls.toFixed(1)), 'call');
  return saving.seconds === undefined ? calls : `${calls}, ${UNITS.seconds.show(saving.seconds)}`;
}

/** What the verdicts rest on, as plain sentences. */
export function basisOf({ root, runs, rehearsals }: Audit): string[] {
  const few = `That is too few to judge from records. Run it, or its cases, until each agent has run ${FEWEST_RUNS} times.`;
  const rehearsed = `Left out: ${count(rehearsals, 'rehearsal')}. A stand-in's calls are no evidence about a real model.`;
  return [
    `From the definitions and ${count(runs, 'run')} of ${root}.`,
    ...(runs < FEWEST_RUNS ? [few] : []),
    ...(rehearsals ? [rehearsed] : []),
  ];
}

function detailOf({ agent, verdict, runs, evidence, into = [], risks = [] }: Finding, commands: string[]): string {
  const shown = runs.length ? [`Runs: ${someOf(runs, RUNS_SHOWN)}.`] : [];
  return section(
    `${text(agent)}: ${verdict}`,
    text(CHANGES[verdict](into.join(', '))),
    listOf([...evidence, ...risks.map((risk) => `Risk: ${risk}`), ...shown], text),
    commands.length ? codeBlock('sh', commands.join('\n')) : '',
  );
}

function describeRemark({ quotes, problem, remedy }: Remark): string {
  const said = quotes.map(({ agent, quote }) => `\n  - ${text(`${agent}: “${quote}”`)}`);
  return `${text(`${problem} ${remedy}`)}${said.join('')}`;
}

function promptsSection(reading: Reading): string {
  if ('error' in reading) return section('Prompts', text(`The prompts could not be read. ${reading.error}`));
  const remarks = (title: string, found: Remark[]) =>
    `### ${title}\n\n${listOf(found, describeRemark) || 'None found.'}`;
  return section(
    'Prompts',
    "This part is a model's reading. Its quotes were checked against the files; its judgement was not.",
    remarks('Routing rules that contradict each other', reading.contradictions),
    remarks('Hard rules that belong in a tool', reading.hardRules),
    reading.unfounded ? `Left out: ${count(reading.unfounded, 'remark')} whose quotes are in no prompt.` : '',
  );
}

interface Extras {
  notes: string[];
  reading: Reading | undefined;
  /** Command lines that try a verdict. */
  commandsFor: (finding: Finding) => string[];
}

export function planOf(audit: Audit, { notes, reading, commandsFor }: Extras): string {
  const verdicts = tableOf(['Agent', 'Verdict', 'Runs', 'Should save'], audit.findings, (finding) => [
    text(finding.agent),
    finding.verdict,
    String(finding.runs.length),
    describeSaving(finding.saving),
  ]);
  const relays = tableOf(['Caller', 'Child', 'Relayed', 'The caller spends'], audit.relays, (relay) => [
    text(relay.caller),
    text(relay.child),
    `${relay.relayed} of ${relay.hops}`,
    describeSaving(relay),
  ]);
  const parts = [
    PLAN_MARK,
    `# Plan for ${text(audit.root)}`,
    text([...basisOf(audit), ...notes].join(' ')),
    verdicts || 'It has no sub-agents.',
    ...audit.findings.map((finding) => detailOf(finding, commandsFor(finding))),
    section(
      'Hops that only relay',
      relays && 'The caller started one child, did nothing else, and repeated its answer.',
      relays,
    ),
    reading && promptsSection(reading),
    section('How this was judged', RULES),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
