// The comparison as a Markdown page, with what matters first.
import { count } from '../../format.ts';
import type { Results } from '../results.ts';
import { chartOf } from './chart.ts';
import { failingChecks, outliers } from './findings.ts';
import { changeOf, fromTo, listOf, MOST_ROWS, nameOf, outOf, section, tableOf, text, UNITS } from './format.ts';
import {
  type Group,
  isTestable,
  judge,
  type Judgement,
  type Measure,
  MEASURES,
  TOLERANCE,
  type Verdict,
} from './groups.ts';
import { pairUp } from './pairing.ts';
import { type Sides, trialsToDecide } from './statistics.ts';
import { measureTable, passesTable } from './tables.ts';

const REHEARSAL =
  '> **Rehearsal.** A stand-in model gave these results. They test the wiring, and say nothing about a real one.';
const METHOD = `Brackets hold 95% intervals. "Better" and "worse" are real changes: beyond chance, allowing for the number of \
rows. A regression is a real fall in passes, or a real rise in time or cost that is surely over ${TOLERANCE * 100}%.`;

const passesOf = (group: Group) => `passes ${fromTo(group.tallies, outOf)}`;

function measureOf({ measures }: Group, measure: Measure): string {
  const { title, show } = UNITS[measure];
  return `${title.toLowerCase()} ${fromTo(measures()[measure]!.means, show)}`;
}

const describeFinding = ({ group, found }: { group: Group; found: string[] }) =>
  `${nameOf(group)}: ${found.join('; ')}`;

function overview(all: Group, { onPasses, onMeasure }: Judgement): string {
  const words = {
    better: 'a real change, for the better',
    worse: 'a real change, for the worse',
    undecided: 'undecided',
    same: 'the same',
  };
  const lines = MEASURES.flatMap((measure) => {
    const test = all.measures()[measure];
    return test
      ? `${measureOf(all, measure)}: ${words[onMeasure(test)]}${test.shift ? `; ${changeOf(measure, test)}` : ''}`
      : [];
  });
  return listOf(
    [`${passesOf(all)}: ${words[onPasses(all)]}`, ...lines],
    (line) => line[0]!.toUpperCase() + line.slice(1),
  );
}

function realChanges(groups: Group[], { onPasses, onMeasure }: Judgement): string {
  const isReal = (verdict: Verdict) => verdict === 'better' || verdict === 'worse';
  const changed = groups.flatMap((group) => {
    const measures = MEASURES.filter(
      (measure) => group.measures()[measure] && isReal(onMeasure(group.measures()[measure]!)),
    );
    const found = [
      ...(isReal(onPasses(group)) ? [passesOf(group)] : []),
      ...measures.map((one) => measureOf(group, one)),
    ];
    return found.length ? [{ group, found }] : [];
  });
  return section('Real changes by tag and case', listOf(changed, describeFinding));
}

function rerunAdvice(doubtful: Group[]): string {
  const needs = new Map(doubtful.slice(0, MOST_ROWS).map((group) => [group, trialsToDecide(group.tallies)]));
  const list = listOf(doubtful, (group) => {
    const trials = needs.get(group);
    const advice = trials
      ? `too few trials to decide. About ${trials} a side would show a fall of this size`
      : 'too small a fall to tell from chance';
    return `${nameOf(group)}: ${passesOf(group)} is undecided: ${advice}.`;
  });
  const worth = [...needs].filter(([{ name }, trials]) => trials && /^\w[\w.-]*$/.test(name));
  const flags = `--only ${worth.map(([{ name }]) => name).join(',')} --trials ${Math.max(...worth.map(([, trials]) => trials!))}`;
  return section(
    'Undecided: run these again',
    list,
    worth.length ? `Repeat both \`edaha eval\` commands with \`${flags}\`.` : '',
  );
}

function checksSection(cases: Group[], { onPasses }: Judgement): string {
  const failing = cases.flatMap((group) => failingChecks(group.pairs[0]!, onPasses(group) === 'worse'));
  const failures = (tally?: { failed: number; of: number }) =>
    tally ? `${tally.failed} of ${tally.of}` : 'not checked';
  return section(
    'Checks that newly fail',
    tableOf(['Case', 'Check', 'Failed before', 'Failed after'], failing, ({ id, check, before, after }) => [
      text(id),
      text(check),
      failures(before),
      failures(after),
    ]),
  );
}

function outliersSection(cases: Group[], files: Sides<Results>): string {
  const found = cases.flatMap(({ pairs }) => outliers(pairs[0]!));
  const list = listOf(found, ({ id, side, line, measure, value, middle }) => {
    const { title, show } = UNITS[measure];
    return `${text(id)}, line ${line} of ${text(files[side]!.name)}: ${title.toLowerCase()} ${show(value)}, against a median of ${show(middle)}`;
  });
  return section('Outliers', list, 'They are counted in every figure.');
}

function headline(regressions: number, doubtful: Group[], all: Group): string {
  if (regressions) return '**Regression.**';
  const named = doubtful.slice(0, 5).map(nameOf).join(', ') + (doubtful.length > 5 ? ' and others' : '');
  if (doubtful.length) return `**Undecided.** No regression is shown, but ${named} passed less often.`;
  const fewest = all.pairs.reduce((least, { sides }) => Math.min(least, sides[0].length, sides[1].length), Infinity);
  const caution = ` With ${count(fewest, 'trial')} a side, though, a single case has too few to decide; run at least 5.`;
  return `**No regression is shown.**${fewest < 4 ? caution : ''}`;
}

export function compare(files: Sides<Results>): { markdown: string; regressed: boolean } {
  const { pairs, notes, rehearsal } = pairUp(files);
  const judgement = judge(pairs);
  const { groups, onPasses, dearer } = judgement;
  const all = groups[0]!;
  const regressions = groups.flatMap((group) => {
    const found = [
      ...(onPasses(group) === 'worse' ? [passesOf(group)] : []),
      ...(rehearsal || !isTestable(group) ? [] : dearer(group)).map((measure) => measureOf(group, measure)),
    ];
    return found.length ? [{ group, found }] : [];
  });
  const cases = groups.filter(({ kind }) => kind === 'case');
  const doubtful = cases
    .filter((group) => onPasses(group) === 'undecided' && group.passes.shift < 0)
    .toSorted((a, b) => a.passes.p - b.passes.p);
  // Where rows must be left out, those in trouble are not.
  const troubled = groups.length > MOST_ROWS ? [...regressions.map(({ group }) => group), ...doubtful] : [];
  const rows = [...new Set([all, ...troubled, ...groups])];

  const [before, after] = all.tallies;
  const parts = [
    `# ${text(files[0].name)} and ${text(files[1].name)}`,
    rehearsal ? REHEARSAL : '',
    headline(regressions.length, doubtful, all),
    `Over ${count(pairs.length, 'case')}, with ${count(before.trials, 'trial')} before and ${after.trials.toLocaleString('en')} after:`,
    overview(all, judgement),
    section('Notes', listOf(notes, text)),
    section('Regressions', listOf(regressions, describeFinding)),
    checksSection(cases, judgement),
    rerunAdvice(doubtful),
    realChanges(rows.slice(1).filter(isTestable), judgement),
    section('Chart', chartOf(rows.filter(({ kind }) => kind !== 'tag'))),
    passesTable(rows, judgement),
    ...MEASURES.map((measure) => measureTable(measure, rows, judgement)),
    outliersSection(cases, files),
    section('Method', METHOD),
  ];
  return { markdown: `${parts.filter(Boolean).join('\n\n')}\n`, regressed: regressions.length > 0 };
}
