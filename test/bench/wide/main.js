// Times each feature on a usual input and on one ten times that size, against a stand-in model that answers at once.
import { rmSync } from 'node:fs';
import { loadavg } from 'node:os';
import { hasOnlyLoopback, makeScratch, rerunInNamespace } from '../isolation.js';
import { timed } from '../measure.js';
import { cpuSeconds } from './cpu.js';
import * as data from './data.js';
import { openDoors } from './doors.js';
import * as files from './files.js';
import * as nodes from './nodes.js';
import * as runs from './runs.js';

/**
 * A case is `{usual, unit, agents(size), run(size, doors)}`, and calls `doors.time(feature, door, work)` for each row.
 * With `alone`, each size gets a server of its own.
 */
const CASES = { ...data, ...files, ...nodes, ...runs };

const sizesOf = ({ usual }) => [usual, usual * 10];
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);
const milliseconds = (seconds) => (Number.isNaN(seconds) ? '' : Math.round(seconds * 1000).toLocaleString('en'));
const ratio = (small, large) => (small > 0 ? (large / small).toFixed(1) : '');

async function measure(one, size, doors) {
  const rows = [];
  async function time(feature, door, work) {
    const before = cpuSeconds();
    const { value, seconds } = await timed(work);
    rows.push({ feature, door, seconds, cpu: cpuSeconds() - before });
    return value;
  }
  await one.run(size, { ...doors, time });
  doors.edaha.reset();
  return rows;
}

async function withDoors(agents, scratch, work) {
  const doors = await openDoors(agents, scratch);
  try {
    return await work(doors);
  } finally {
    await doors.close();
  }
}

async function compare(one, shared, scratch) {
  const sizes = sizesOf(one);
  const measureAt = (size) =>
    one.alone ? withDoors(one.agents(size), scratch, (own) => measure(one, size, own)) : measure(one, size, shared);
  // Cold code would flatter the ratio.
  if (!one.alone) await measureAt(sizes[0]);
  const [small, large] = [await measureAt(sizes[0]), await measureAt(sizes[1])];
  for (const [at, { feature, door }] of small.entries()) {
    const figures = ['seconds', 'cpu'].flatMap((key) => {
      const both = [small[at][key], large[at][key]];
      return [...both.map(milliseconds), ratio(...both)];
    });
    printRow([feature, door, `${sizes.map((size) => size.toLocaleString('en')).join(', ')} ${one.unit}`, ...figures]);
  }
}

async function runBench(names) {
  const scratch = makeScratch();
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const together = Object.values(CASES).filter(({ alone }) => !alone);
  const agents = Object.assign({}, ...together.flatMap((one) => sizesOf(one).map((size) => one.agents?.(size))));
  console.log(`Load ${loadavg()[0].toFixed(2)}. A ratio over 10 grows faster than its job. CPU counts in 10 ms.\n`);
  const columns = ['Feature', 'Interface', 'Sizes', 'Usual, ms', 'Tenfold, ms', 'Ratio', 'CPU, ms', 'Tenfold', 'Ratio'];
  printRow(columns);
  printRow(columns.map(() => '---'));
  await withDoors(agents, scratch, async (doors) => {
    for (const name of names) {
      await compare(CASES[name], doors, scratch).catch((error) => {
        console.log(`WRONG ${name}: ${error.message.slice(0, 1000)}`);
        process.exitCode = 1;
      });
    }
  });
  console.log(`\nTook ${Math.round(process.uptime())} s.`);
}

const names = process.argv.slice(2);
if (names.some((name) => !Object.hasOwn(CASES, name))) {
  console.error(`npm run bench:wide -- [CASE...]\n\nThe cases are ${Object.keys(CASES).join(', ')}.`);
  process.exit(2);
}
const exitCode = hasOnlyLoopback() ? undefined : rerunInNamespace();
if (exitCode === undefined) await runBench(names.length > 0 ? names : Object.keys(CASES));
else process.exitCode = exitCode;
