// A table for each measure, with a row for the whole, each tag and each case.
import { median } from 'simple-statistics';
import { changeOf, fromTo, nameOf, outOf, section, tableOf, UNITS, WORDS } from './format.ts';
import { bothSides, type Group, type Judgement, type Measure, pooled, valuesOf } from './groups.ts';
import { rateInterval, type Tally } from './statistics.ts';

const percent = (share: number) => `${Math.round(share * 100)}%`;
const withInterval = (tally: Tally) => `${outOf(tally)} (${fromTo(rateInterval(tally), percent)})`;

export function passesTable(groups: Group[], { onPasses }: Judgement): string {
  const cells = (group: Group) => [nameOf(group), ...bothSides(group.tallies, withInterval), WORDS[onPasses(group)]];
  return section('Passes', tableOf(['', 'Before', 'After', 'Verdict'], groups, cells));
}

export function measureTable(measure: Measure, groups: Group[], { onMeasure }: Judgement): string {
  const { title, show } = UNITS[measure];
  const hasMedian = measure === 'seconds';
  function cells(group: Group): string[] {
    const test = group.measures()[measure]!;
    const medians = () => bothSides(pooled(group.pairs), (results) => median(valuesOf(results, measure)));
    return [
      nameOf(group),
      fromTo(test.means, show),
      ...(hasMedian ? [fromTo(medians(), show)] : []),
      changeOf(measure, test),
      WORDS[onMeasure(test)],
    ];
  }
  const head = ['', 'Mean', ...(hasMedian ? ['Median'] : []), 'Change in the mean', 'Verdict'];
  return section(
    title,
    tableOf(
      head,
      groups.filter(({ pairs }) =>
        pairs.some(({ sides }) => sides.every((side) => side.some((one) => one[measure] !== undefined))),
      ),
      cells,
    ),
  );
}
