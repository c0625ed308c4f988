import { rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { hasOnlyLoopback, makeScratch, rerunInNamespace } from './isolation.js';
import { FIRST_TOKEN_MS, TOKENS_PER_SECOND } from './meter/pace.js';
import { installPeers, peerVersions } from './peers.js';
import { printMeasurement, printProfile, printTarget } from './print.js';
import { startRemote } from './remote.js';
import { commands } from './rows/commands.js';
import { crowd } from './rows/crowd.js';
import { each } from './rows/each.js';
import { flat } from './rows/flat.js';
import { heap } from './rows/heap.js';
import { cli, steps, tree } from './rows/reference.js';

const ROWS = { tree, steps, cli, flat, each, heap, crowd, commands };

const USAGE = `npm run bench -- [ROW...] [--no-peers] [--runs N] [--profile]

${Object.entries(ROWS)
  .map(([name, { title }]) => `  ${name.padEnd(12)}${title}`)
  .join('\n')}

  --no-peers  Measure edaha alone
  --runs N    Take every median from N runs
  --profile   Print the heaviest functions of each warm Worker. It slows them down

The exit code is 1 if a result is wrong. A missed target is only reported.`;

const saved = (name) => relative('.', join(import.meta.dirname, name));

function readArguments() {
  const options = {
    peers: { type: 'boolean', default: true },
    runs: { type: 'string' },
    profile: { type: 'boolean', default: false },
    help: { type: 'boolean' },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true, allowNegative: true });
    const unknown = positionals.find((name) => !Object.hasOwn(ROWS, name));
    if (unknown) throw new Error(`There is no row "${unknown}".`);
    if (!/^[1-9]\d*$/.test(values.runs ?? '1')) throw new Error('--runs takes a whole number from 1.');
    const rows = positionals.length > 0 ? positionals : Object.keys(ROWS);
    return { ...values, runs: values.runs && Number(values.runs), rows };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

async function runRow(name, bench) {
  const { title, run } = ROWS[name];
  const row = { name, title, load: loadavg()[0], measurements: [], targets: [] };
  console.log(`\n${name}: ${title}`);

  function record({ profile, ...measurement }) {
    row.measurements.push(measurement);
    printMeasurement(measurement);
    if (profile) {
      const file = saved(`${name}-${row.measurements.length}.cpuprofile`);
      writeFileSync(file, JSON.stringify(profile));
      printProfile(profile, file);
    }
    return measurement;
  }

  try {
    row.targets = await run({ ...bench, record });
    row.targets.forEach(printTarget);
  } catch (error) {
    row.error = error.message;
    console.log(`  WRONG   ${error.message.slice(0, 2000)}`);
    process.exitCode = 1;
  }
  return row;
}

async function runBench({ rows, ...options }) {
  const conditions = {
    date: new Date().toISOString(),
    hardware: `${cpus()[0].model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GB`,
    software: `${type()} ${release()}, Node ${process.versions.node}`,
    load: loadavg()[0].toFixed(2),
    model: `a stand-in: ${FIRST_TOKEN_MS} ms to the first token, then ${TOKENS_PER_SECOND} tokens a second`,
    cost: 'list prices, before prompt-cache discounts',
    network: hasOnlyLoopback() ? 'loopback only' : 'NOT CUT OFF, as `unshare -n` does not work here',
  };
  for (const [name, value] of Object.entries(conditions)) console.log(`${name.padEnd(10)}${value}`);

  const scratch = makeScratch();
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const remote = await startRemote(join(import.meta.dirname, 'meter/server.js'));
  const meter = { ...remote, url: await remote.url() };
  const results = [];
  for (const name of rows) results.push(await runRow(name, { ...options, meter, scratch }));
  await meter.close();

  const packages = options.peers ? peerVersions() : {};
  writeFileSync(saved('results.json'), JSON.stringify({ ...conditions, options, packages, rows: results }, null, 2));
  console.log(`\nTook ${Math.round(process.uptime())} s. The figures are in ${saved('results.json')}.`);
}

const options = readArguments();
if (options.help) {
  console.log(USAGE);
} else {
  if (options.peers) installPeers();
  const exitCode = hasOnlyLoopback() ? undefined : rerunInNamespace();
  if (exitCode === undefined) await runBench(options);
  else process.exitCode = exitCode;
}
