// What a node's journal holds. These are stored: change them only with a migration.
import type Anthropic from '@anthropic-ai/sdk';
import type { Json } from '../json.ts';
import type { Task } from '../library/definition.ts';
import type { Sightings } from '../reuse/sightings.ts';
import type { Answer } from '../tree/control.ts';

/** One exchange with the model. A history is its turns, word for word. */
export interface Turn {
  ask: Anthropic.ContentBlockParam[];
  reply: Anthropic.ContentBlock[];
  /** By `tool_use` id, the arguments as the model wrote them, where they hold a number that parsing would round. */
  exact?: Record<string, string> | undefined;
  /** How many searches the API charged for. */
  searches?: number | undefined;
  stop: Anthropic.StopReason;
  model: string;
  /** The context's size once the reply is in it. */
  tokens: number;
  round: number;
  /** The round of the person's latest message that the model has heard. */
  heard: number;
  /** `ask` says what was wrong with an answer. */
  repair?: true;
  /** The background calls whose results `ask` holds. */
  delivered?: string[];
  /** The keys of the stray effects that `ask` tells of. */
  effects?: string[];
  /** No model was called: the reply is an earlier one to the same request. */
  cached?: true;
}

/** Something that should be in the answer and is not. A later success with the same key mends it. */
export interface Gap {
  key: string;
  text: string;
  /** For a failed child, the keys of the items that it was given. */
  items?: string[];
  /** For one item of an `each`, its hash. */
  item?: string | undefined;
  /** To resume, with the same files and limits, would come to the same. */
  final?: boolean | undefined;
  /** The child answered, and its answer is of no use, so a resume starts another. */
  unusable?: true;
  child?: string | undefined;
  /** For a call whose input was refused: its agent, and what a correction of it would still give. */
  slip?: { agent: string; given: string[] };
}

/** What an `Agent` call decided for one item, or for its only child. */
export interface Assignment {
  /** The same when the same work is asked for again. */
  key: string;
  label: string;
  /** Its child, unless it was refused. */
  child?: string;
  refused?: string;
}

export interface Assignments {
  agent: string;
  /** The agent declares an `output`. */
  isTyped: boolean;
  each: Assignment[];
  note?: string | undefined;
}

/** What a tool call came to. */
export interface Result {
  tool: string;
  /** The name that it is stored under. */
  name: string;
  /** Absent when it is long, and kept under `value:CALL`. */
  value?: Json;
  error?: string;
  skipped?: true;
  /** Shown to the model in place of a preview. */
  text?: string;
  /** Written by the runtime, and shown after the preview. */
  note?: string;
  /** For the node's receipt. */
  notes?: string[] | undefined;
  /** For the foot of the report: the defaults that were taken, here and below, and remarks from below. */
  footnotes?: string[] | undefined;
  /** What its children wrote around their JSON. These become footnotes, unless a model answers in its own words. */
  remarks?: string[] | undefined;
  /** The answers that lack fields which the node reads or their siblings have, and which fields half or more have. */
  uneven?: { usual: string[]; rows: { gap: Gap; lacks: string[] }[] };
  image?: Anthropic.Base64ImageSource;
  gaps?: Gap[];
  /** The keys of the gaps that it mends. */
  mends?: string[];
  /** The addresses that it read. */
  sources?: string[];
  filesWritten?: string[];
  /** Stands for the whole new content that it gave its file. */
  wrote?: string | undefined;
  /** The links that count as seen, where the value may hold some that the node wrote itself. */
  links?: string[];
  sightings?: Sightings | undefined;
  /** The files in which it wrote links that the node had not seen. */
  unseenIn?: string[];
}

export interface Ending {
  answer: Json;
  /** What it wrote around its JSON, and the whole as written. */
  remark?: string | undefined;
  text?: string | undefined;
  gaps: string[];
  footnotes?: string[] | undefined;
  sightings?: Sightings | undefined;
}

/** A call's id is `TURN.POSITION`. */
export interface Entries {
  task: Task;
  ending: Ending;
  /** By gap key, the field for which an uneven answer left a blank in what the node made. */
  blanks: Record<string, string>;
  [turn: `turn:${number}`]: Turn;
  /** The last reply for this turn that was paid for and could not be used. */
  [turn: `rejected:${number}`]: { stop: Anthropic.StopReason; text: string; maxTokens: number; round: number };
  [call: `result:${string}`]: Result;
  [call: `value:${string}`]: Json;
  /** The children that a call started, in order. */
  [call: `children:${string}`]: string[];
  [call: `assigned:${string}`]: Assignments;
  /** How often this task's child gave an answer of no use. */
  [key: `again:${string}`]: number;
  /** The question's size in bytes. */
  [question: `asked:${string}`]: number;
  [question: `answer:${string}`]: Answer;
  [round: `message:${number}`]: string;
  /** A tool's own record of an effect, so that it never has it twice. No rewind removes it. */
  [key: `effect:${string}`]: Json;
}
