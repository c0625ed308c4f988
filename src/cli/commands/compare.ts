import { compare } from '../../evals/compare/report.ts';
import { readResults } from '../../evals/results.ts';
import { defineCommand } from '../command.ts';
import { print } from '../output.ts';

export default defineCommand({
  usage: 'BEFORE AFTER',
  about: `Compares two evals, each a results.jsonl or its folder, and prints a Markdown report: passes, time, calls,
tokens and cost by case and tag, the checks that newly fail, and which cases need more trials.

Exit codes: 0 no regression, or undecided; 1 a regression; 2 bad usage or files.`,
  options: {},
  async run(_values, [before, after]) {
    const { markdown, regressed } = compare([readResults(before!), readResults(after!)]);
    print(markdown);
    return regressed ? 1 : 0;
  },
});
