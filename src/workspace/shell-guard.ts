// Permission rules in the shell. A command is checked as the shell starts it, with its words expanded, so it does not
// matter whether a variable, a function, `eval`, `xargs` or `find -exec` led there.
import { type Bash, type Command, defineCommand, getCommandNames } from 'just-bash/browser';
import { Fault } from '../errors.ts';
import { forbidding, verdictOn } from '../library/matching.ts';
import { plainCommand, type Rule } from '../library/rules.ts';
import type { Permit } from '../step/permissions.ts';

/** They need no pattern of their own, as all that they do is start a command, which does. */
const WRAPPERS = new Set(['timeout', 'time', 'env', 'xargs', 'nice', 'nohup', 'stdbuf']);
const SHELLS = new Set(['bash', 'sh']);
/** The shell answers these itself, and never starts the commands of the same names. */
const SHADOWED = new Set(['true', 'false', 'help']);
const BUILT_IN = 'bash:builtin:';
const COMMANDS = new Set(getCommandNames());

/** The statements of a parsed script as they were typed, at every depth. */
function statementsIn(script: object): string[] {
  const found: string[] = [];
  const pending: unknown[] = [script];
  while (pending.length) {
    const node = pending.pop();
    if (typeof node !== 'object' || !node) continue;
    if ('sourceText' in node && typeof node.sourceText === 'string') found.push(node.sourceText);
    for (const inner of Object.values(node)) pending.push(inner);
  }
  return found;
}

export class ShellGuard {
  /** What stopped the line. The shell would take any error for one command's failure, and go on. */
  refusal: unknown;
  readonly #stopping = new AbortController();
  readonly signal = this.#stopping.signal;
  readonly #permit: Permit;
  readonly #tools: string[];
  readonly #rules: Rule[];
  readonly #isConfined: boolean;
  readonly #running: string[] = [];
  /** No file is executable when a line starts, so until this is set the shell itself opens one only to redirect. */
  #mayRunFiles = false;

  /** `tools` are the agent's. A pattern that is the whole `line` grants all that is in it. */
  constructor(permit: Permit, tools: string[], line: string) {
    this.#permit = permit;
    this.#tools = tools;
    const rules = permit.rules.filter(({ on }) => on === 'command');
    const exact = rules.filter(
      ({ effect, pattern }) => effect === 'only' && pattern === plainCommand(line) && !pattern.includes('*'),
    );
    this.#rules = rules.filter(
      ({ effect, origin }) => effect !== 'only' || !exact.some((one) => one.origin === origin),
    );
    this.#isConfined = this.#rules.some(({ effect }) => effect === 'only');
    this.#check(forbidding(this.#rules), line);
  }

  /** `replaced` are the commands that run in place of the shell's own. */
  install(bash: Bash, replaced: Record<string, Command['execute']>): void {
    for (const [name, execute] of Object.entries(this.#rules.length ? {} : replaced))
      bash.registerCommand(defineCommand(name, execute));
    if (!this.#rules.length) return;
    // A rule may hold what expansion takes away, such as `~` or a pipe.
    bash.registerTransformPlugin({
      name: 'permissions',
      transform: ({ ast }) => {
        for (const typed of statementsIn(ast)) this.#guarded(() => this.#check(forbidding(this.#rules), typed));
        return { ast };
      },
    });
    for (const name of COMMANDS) {
      const command = defineCommand(name, async (args, context) => {
        this.#guarded(() => this.#checkCommand(name, args));
        this.#running.push(name);
        try {
          return await (replaced[name]?.(args, context) ?? context.origCommand!(args));
        } finally {
          this.#running.pop();
        }
      });
      bash.registerCommand(command);
    }
  }

  /** Hears of each operation of the shell. */
  note(operation: string): void {
    if (!this.#rules.length || !operation.startsWith(BUILT_IN)) return;
    const name = operation.slice(BUILT_IN.length);
    if (name === 'source' || name === '.') this.#mayRunFiles = true;
    if (!COMMANDS.has(name) || SHADOWED.has(name)) this.#guarded(() => this.#checkName(name));
  }

  /** Hears of each file of the workspace that is read, and of any that is written. */
  opens(access: 'read' | 'write', path: string): void {
    this.#guarded(() => {
      if (access === 'read') this.#permit.require('read', [path]);
      const opener = this.#running.at(-1);
      if (opener && !WRAPPERS.has(opener) && !SHELLS.has(opener)) return;
      // The file may be a script that is run by its path.
      if (access === 'read' && (opener || this.#mayRunFiles))
        for (const name of [`./${path}`, `/${path}`, ...(path.includes('/') ? [path] : [])]) this.#checkName(name);
      const needed = access === 'read' ? ['Read'] : ['Write', 'Edit'];
      if (!this.#isConfined || needed.some((tool) => this.#tools.includes(tool))) return;
      const cause = `A pattern under Bash grants a command, and not a redirection, for which you lack ${needed[0]}.`;
      throw new Fault(`${access === 'read' ? 'Reading' : 'Changing'} ${path} is denied. ${cause}`, 'forbidden');
    });
  }

  #guarded(check: () => void): void {
    if (this.refusal) throw this.refusal;
    try {
      check();
    } catch (error) {
      this.refusal = error;
      this.#stopping.abort();
      throw error;
    }
  }

  #check(rules: Rule[], line: string): void {
    this.#permit.obey(verdictOn(rules, { tool: 'Bash', on: 'command', names: [line] }), 'command', line);
  }

  #checkCommand(name: string, args: string[]): void {
    if (name === 'chmod') this.#mayRunFiles = true;
    const line = [name, ...args].join(' ');
    this.#check(WRAPPERS.has(name) || name === 'pwd' ? forbidding(this.#rules) : this.#rules, line);
    if (name !== 'find' || !args.includes('-delete') || !this.#isConfined) return;
    if (!this.#rules.some(({ effect, pattern }) => effect === 'only' && pattern.includes('-delete')))
      throw new Fault('find -delete is denied, as no pattern under Bash names it.', 'forbidden');
  }

  /** The shell tells a built-in's name and not its arguments, so any rule that starts with that name holds. */
  #checkName(name: string): void {
    const named = forbidding(this.#rules).filter(({ pattern }) => pattern.split(/[ *]/)[0] === name);
    this.#check(
      named.map((rule) => ({ ...rule, pattern: name })),
      name,
    );
  }
}
