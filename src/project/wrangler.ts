// Running wrangler, whose progress and questions go to stderr.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Fault } from '../errors.ts';

const WRANGLER = fileURLToPath(import.meta.resolve('wrangler'));
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

async function wrangler(args: string[], { quiet = false, env = {} } = {}) {
  const child = spawn(process.execPath, [WRANGLER, ...args], {
    stdio: quiet ? ['ignore', 'pipe', 'pipe'] : [0, 2, 2],
    env: { WRANGLER_SEND_METRICS: 'false', ...process.env, WRANGLER_LOG: 'log', ...env },
  });
  // This process outlives a signal, so that it can remove the file of secrets.
  const pass = (signal: NodeJS.Signals) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, pass);
  const [stdout = '', stderr = ''] = await Promise.all(quiet ? [text(child.stdout!), text(child.stderr!)] : []);
  if (child.exitCode === null && child.signalCode === null) await once(child, 'exit');
  for (const signal of SIGNALS) process.off(signal, pass);
  return { ok: child.exitCode === 0, stdout, stderr };
}

/** The names of the Worker's secrets, or null if there is no such Worker yet. Logs in first, where a person can. */
export async function deployedSecrets(config: string, mayLogIn = process.stdin.isTTY): Promise<string[] | null> {
  const { ok, stdout, stderr } = await wrangler(['secret', 'list', '--config', config], { quiet: true });
  if (ok) return (JSON.parse(stdout.slice(stdout.search(/^\[/m))) as { name: string }[]).map(({ name }) => name);
  if (/Worker ".+" not found/.test(stderr)) return null;
  const isLoggedOut = stderr.includes('CLOUDFLARE_API_TOKEN') && !process.env.CLOUDFLARE_API_TOKEN;
  if (mayLogIn && isLoggedOut && (await wrangler(['login'])).ok) return deployedSecrets(config, false);
  throw new Fault(`Nothing was deployed, as wrangler could not read the account.\n${stderr.trim()}`, 'unavailable');
}

/** At its usual level, wrangler's table of every module would scroll the warnings away. */
const deploy = (config: string, args: string[], env = {}) =>
  wrangler(['deploy', '--config', config, '--no-autoconfig', ...args], {
    env: { WRANGLER_LOG: process.env.WRANGLER_LOG ?? 'warn', ...env },
  });

/** Writes the request that would be sent, without its secrets. */
export async function dryRun(config: string, outfile: string): Promise<void> {
  const { ok } = await deploy(config, ['--dry-run', '--outfile', outfile], { WRANGLER_HIDE_BANNER: 'true' });
  if (!ok) throw new Fault("wrangler's dry run failed.", 'unavailable');
}

/** Code and secrets go up as one version. Gives the Worker's addresses and triggers. */
export async function upload(config: string, secrets: Record<string, string>): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), 'edaha-deploy-'));
  const [secretsFile, outputFile] = [join(folder, 'secrets.json'), join(folder, 'output.jsonl')];
  try {
    writeFileSync(secretsFile, JSON.stringify(secrets), { mode: 0o600 });
    const { ok } = await deploy(config, ['--secrets-file', secretsFile], { WRANGLER_OUTPUT_FILE_PATH: outputFile });
    const lines = ok && existsSync(outputFile) ? readFileSync(outputFile, 'utf8').trim().split('\n') : [];
    const records = lines.map((line) => JSON.parse(line) as { type: string; targets?: string[] });
    // wrangler also exits with 0 when it is interrupted, or a person declines.
    const targets = records.find(({ type }) => type === 'deploy')?.targets;
    if (targets) return targets;
    throw new Fault(
      'The deploy did not finish. It is safe to run again; it needs the Workers Paid plan.',
      'unavailable',
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
