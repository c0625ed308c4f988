// What is piped into `edaha run`.
import { existsSync, fstatSync, readdirSync, readlinkSync } from 'node:fs';
import sniffEncoding from 'html-encoding-sniffer';
import { Fault } from '../errors.ts';
import { LARGEST_BODY_MB, LONGEST_PROMPT } from '../run/sizes.ts';
import { STDIN_FILE, type Uploads } from '../workspace/uploads.ts';
import { tell } from './output.ts';

/** How long a shell's pipe may stay silent. Nothing tells a slow writer from one that will never write. */
const PIPE_PATIENCE_MS = 10_000;
/** A program that starts a command often leaves it a socket that it never uses. This counts from the command's start. */
const SOCKET_PATIENCE_MS = 300;
const NOTICE_MS = 2000;

function decode(bytes: Buffer): string {
  try {
    const text = new TextDecoder(sniffEncoding(bytes, { xml: true, defaultEncoding: 'UTF-8' }), { fatal: true }).decode(
      bytes,
    );
    if (!text.includes('\0')) return text;
  } catch {
    // The message below is for this too.
  }
  throw new Fault('What came on stdin is not UTF-8 text. Convert it, as with iconv, or give it as a file with --file.');
}

async function readToEnd(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_BODY_MB * 2 ** 20) throw new Fault(`Over ${LARGEST_BODY_MB} MB came on stdin.`, 'too_large');
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks));
}

function targetOf(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch {
    return undefined;
  }
}

/**
 * Whether a pipe is another command's output, as in `a | edaha`, and not one that ssh or a job runner merely holds open.
 * Only Linux can say, so elsewhere any pipe is.
 */
function isPipeline(): boolean {
  if (!existsSync('/proc/self/fd')) return true;
  const pipe = targetOf('/proc/self/fd/0');
  return readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && targetOf(`/proc/${pid}/fd/1`) === pipe);
}

export interface Piped {
  text: string;
  /** Resolves if something comes after the wait was given up. */
  late?: Promise<void>;
}

/** `wanted` is true to wait however long it takes, and false to leave stdin alone. */
export async function readPiped(wanted?: boolean): Promise<Piped> {
  const kind = fstatSync(0);
  if (!(wanted ?? (kind.isFIFO() || kind.isSocket() || kind.isFile()))) return { text: '' };

  const { stdin } = process;
  const notice = setTimeout(() => tell('Waiting for stdin to end. --no-stdin leaves it unread.'), NOTICE_MS);
  let timer: NodeJS.Timeout | undefined;
  try {
    const readable = new Promise<void>((resolve) => stdin.once('readable', resolve).once('close', resolve));
    const patience = kind.isFIFO() ? PIPE_PATIENCE_MS : Math.max(0, SOCKET_PATIENCE_MS - performance.now());
    const silent = new Promise<true>((resolve) => {
      // A busy process meets its timers before its input, so the input gets one more look.
      if (!wanted && !kind.isFile()) timer = setTimeout(() => setImmediate(resolve, true), patience);
    });
    if (!(await Promise.race([readable, silent]))) return { text: await readToEnd() };

    if (kind.isFIFO() && isPipeline()) {
      stdin.destroy();
      const remedy = '--stdin waits for it, and --no-stdin runs without it.';
      throw new Fault(`Nothing came through the pipe in ${patience / 1000} s, so no run was started. ${remedy}`);
    }
    tell('Nothing has come on stdin, so the run starts without it. --stdin waits for it.');
    stdin.unref();
    return { text: '', late: new Promise((resolve) => stdin.on('readable', () => stdin.read() && resolve())) };
  } finally {
    clearTimeout(notice);
    clearTimeout(timer);
  }
}

interface Task {
  agent: string;
  prompt: string;
  files: Uploads;
}

/** The text is a file that the prompt names, and is the prompt's end for an agent that cannot choose to read a file. */
export function withPiped(text: string, { agent, prompt, files }: Task, reads: boolean) {
  if (!text) return { prompt, files };
  if (Object.hasOwn(files, STDIN_FILE))
    throw new Fault(`--file gives a ${STDIN_FILE}, and so does stdin. Rename the file.`);
  // A skill takes its prompt for its arguments, and is told the workspace's files in any case.
  const mention = agent.startsWith('/') ? '' : `The input that was piped in is the file ${STDIN_FILE}.`;
  const whole = [prompt, reads ? mention : text].filter(Boolean).join('\n\n');
  if (!reads && whole.length > LONGEST_PROMPT) {
    const most = `${LONGEST_PROMPT.toLocaleString('en')} characters`;
    throw new Fault(`${agent} cannot read files, and what came on stdin is over a prompt's ${most}.`, 'too_large');
  }
  return { prompt: whole, files: { ...files, [STDIN_FILE]: text } };
}
