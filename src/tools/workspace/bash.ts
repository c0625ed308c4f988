import { type ArgumentsOf, CALLS } from '../../library/calls.ts';
import type { CallContext, Tool } from '../../step/call.ts';
import { Permit } from '../../step/permissions.ts';
import { changeFiles, type Draft } from '../../workspace/change.ts';
import { LINKS_KEPT, linksByOthers, linksShown } from '../../workspace/links.ts';
import { listFiles, readFiles } from '../../workspace/read.ts';
import { leftOut } from './list.ts';

type Args = ArgumentsOf<'Bash'>;

const DEFAULT_TIMEOUT_MS = 30_000;
const LONGEST_TIMEOUT_MS = 120_000;
const LONGEST_TAIL = 2000;
const NOT_FOUND = 127;

const tailOf = (text: string) => (text.length > LONGEST_TAIL ? `…${text.slice(-LONGEST_TAIL)}` : text).trimEnd();

async function draft({ command, timeout }: Args, call: CallContext): Promise<Draft> {
  const { env, job, frame, signal } = call.step;
  const [{ runShell }, files] = await Promise.all([import('../../workspace/shell.ts'), listFiles(env, job.run)]);
  const { stdout, stderr, exitCode, changes, fetched, missed } = await runShell(command, {
    files,
    read: (paths) => readFiles(env, job.run, paths),
    timeoutMs: Math.min(timeout || DEFAULT_TIMEOUT_MS, LONGEST_TIMEOUT_MS),
    signal,
    permit: new Permit(call, 'Bash'),
    tools: frame.agent.tools,
  });
  const known = fetched.flatMap((file) => linksByOthers(call, file));
  const links = [...linksShown(stdout, known), ...(changes.length ? known.slice(0, LINKS_KEPT) : [])];
  const { note, ...told } = leftOut('Bash', call, missed);
  if (!exitCode)
    return {
      changes,
      known,
      produced: { value: stdout, note: [tailOf(stderr), note].filter(Boolean).join('\n'), links, ...told },
    };
  const hint = exitCode === NOT_FOUND && 'This shell runs no real programs.';
  const error = [`Exit code ${exitCode}`, tailOf(stdout), tailOf(stderr), hint, note].filter(Boolean).join('\n');
  return { changes, known, produced: { error, links, ...told } };
}

export const bashTool: Tool<Args> = {
  description: `A simulated bash over the workspace, with text tools such as grep, sed, awk and jq. No network, git, \
node or python. Only files last between calls.`,
  schema: CALLS.Bash,
  ordered: true,
  // A resumed run may have changed what the command reads, so it is run again; the same changes are not made twice.
  run: (args, call) => changeFiles(call, [args.command, call.step.job.round], () => draft(args, call)),
};
