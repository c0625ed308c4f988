// What passes between a local Worker and the Node process that runs it. A deployed Worker has none of this.
import type { Problem } from '../../library/definition.ts';

/** One call of a user's tool. Checking its arguments is a call too, of no run. */
export interface ToolCall {
  tool: string;
  run: string | null;
  /** Stands for the tool, the run and the arguments. */
  key: string;
}

/** A call that was under way when the Worker froze. It is certain when no other can have been the cause. */
export type StuckCall = ToolCall & { certain: boolean };

/** The binding EDAHA_LOCAL. */
export interface LocalBinding {
  /** Opens CONTROL_PATH. It is not the API's token, whose holders may not change the agents. */
  key: string;
  stuck: StuckCall[];
}

export const CONTROL_PATH = '/local-control';

export interface Edits {
  files: [path: string, text: string][];
  toolNames: string[];
  /** Those that the files do not show, such as an error in tools.ts. */
  problems: Problem[];
  awaitsRestart: boolean;
}

export type Control = ({ type: 'edit' } & Edits) | { type: 'stop if idle' } | { type: 'tick'; time: number };

/** Starts a logged line that holds a CallEvent. Logging is all that reaches the outside before the Worker freezes. */
export const CALL_EVENT = '\u0001call ';

/** A call waits once its code has first given up the thread. */
export type CallEvent = { id: number } & ({ type: 'begins'; call: ToolCall } | { type: 'waits' | 'ends' });
