import { functionsIn } from './profile.js';

const HEAVIEST = 20;

const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });
const percent = (share) => `${(share * 100).toFixed(1)}%`.padStart(7);

export function printMeasurement({ name, seconds, megabytes, samples, calls, usd, repeated, note }) {
  const spread =
    samples?.length > 1 && `${samples.length} runs, ${figure(Math.min(...samples))} to ${figure(Math.max(...samples))}`;
  const cells = [
    name.padEnd(36),
    (seconds ? `${seconds.toFixed(2)} s` : `${Math.round(megabytes)} MB`).padStart(8),
    (calls ? `${calls} calls` : '').padStart(11),
    (calls ? `$${usd.toFixed(3)}` : '').padStart(8),
    [spread, note, repeated > 0 && `${repeated} LEAVES ASKED AGAIN`].filter(Boolean).join('; '),
  ];
  console.log(`  ${cells.join('  ').trimEnd()}`);
}

export function printTarget({ what, value, unit, bound, limit, met }) {
  console.log(`  ${met ? 'met   ' : 'MISSED'}  ${what}: ${figure(value)} ${unit} (target: ${bound} ${limit})`);
}

export function printProfile(profile, file) {
  const functions = functionsIn(profile);
  console.log(`\n    ${profile.samples.length} samples, saved for DevTools in ${file}`);
  for (const order of ['own', 'total']) {
    console.log(`\n        own  total  heaviest by ${order} time`);
    for (const { name, own, total } of functions.toSorted((a, b) => b[order] - a[order]).slice(0, HEAVIEST)) {
      console.log(`    ${percent(own)}${percent(total)}  ${name}`);
    }
  }
  console.log();
}
