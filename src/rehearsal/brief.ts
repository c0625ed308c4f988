// What a request seems to ask for, judged from its words alone.
import { isObject, type JsonObject } from '../json.ts';
import { linksIn, type Material } from './invent.ts';
import type { ModelRequest } from './request.ts';
import { readSignature } from './signature.ts';

const TRAIL = /^Rehearsal path: (.*)$/m;
const DUE = /^Before you finish, write these files: (.*?)\.?$/m;
const SUPPLIED = /^Files in the workspace: (.*)$/m;
/** Where a skill's text holds its arguments. */
const ARGUMENTS = /^<(\w+)>\n(?<tagged>[^]*?)\n<\/\1>$|^ARGUMENTS: (?<appended>.*)/m;
const FORBIDS_CALLING =
  /(never|not|n't) (call|start|invoke|launch|spawn|run|use|delegate)|(呼び出さ|呼ば|起動し|使わ)ない/i;
/** "You are the lead", or a tag such as `agent:lead`. An agent is often among its own possible children. */
const OWN_NAME = /(\byou are (the |an? )?|あなたは ?|\bagent:)[`*]*[\w-]+/gi;

/** An agent or a skill that a tool's description lists. */
export interface Offer {
  name: string;
  description: string;
  /** The required inputs, as a JSON Schema's `properties`. */
  input: JsonObject;
}

export interface Brief extends Material {
  /** The system prompt, the task and any skills loaded since. */
  instructions: string;
  /** The agents and skills that the stand-in started on the way to this node. It starts none of them again. */
  trail: string[];
  /** The files that it must write. */
  due: string[];
  /** The files that the run started with. */
  supplied: string[];
}

export const handOver = (task: string, { trail }: Brief, name: string) =>
  `${task}\n\nRehearsal path: ${[...trail, name].join(' > ')}\n`;

function fieldsIn(task: string): JsonObject {
  const lines = task.matchAll(/^(\w+):(?: (.*))?$/gm);
  return Object.fromEntries(lines.map(([, name, value]) => [name, value ?? '']));
}

export function briefOf({ system, prompt, history }: ModelRequest): Brief {
  const task = prompt.replace(TRAIL, '').replace(DUE, '').trim();
  const { tagged, appended } = ARGUMENTS.exec(task)?.groups ?? {};
  const skills = history.filter(({ name, isError }) => name === 'Skill' && !isError).map(({ text }) => text);
  return {
    subject: tagged ?? appended ?? task,
    fields: fieldsIn(task),
    links: linksIn([task, ...history.map(({ text }) => text)].join('\n')),
    instructions: [system, task, ...skills].join('\n\n'),
    trail: TRAIL.exec(prompt)?.[1]?.split(' > ') ?? [],
    due: DUE.exec(prompt)?.[1]?.split(', ') ?? [],
    supplied: Array.from(SUPPLIED.exec(prompt)?.[1]?.matchAll(/"(.*?)"/g) ?? [], ([, path = '']) => path),
  };
}

function inputIn(entry: string): JsonObject {
  const signature = /\binput (\{.*)/.exec(entry)?.[1];
  const properties = signature && readSignature(signature).properties;
  return isObject(properties) ? properties : {};
}

export function offersOf({ body }: ModelRequest, toolName: string): Offer[] {
  const tool = body.tools?.find((candidate) => 'name' in candidate && candidate.name === toolName);
  const listing = tool && 'description' in tool ? (tool.description ?? '') : '';
  return Array.from(listing.matchAll(/^- ([^\s:]+): ?(.*(?:\n[ \t]+.*)*)/gm), ([, name = '', entry = '']) => ({
    name,
    description: entry,
    input: inputIn(entry),
  }));
}

/** The offers that the text names and does not forbid, in the order in which it names them. */
export function namedIn(text: string, offers: Offer[]): Offer[] {
  const byName = new Map(offers.map((offer) => [offer.name, offer]));
  const mentioned = (part: string) => (part.match(/[\w-]+/g) ?? []).flatMap((word) => byName.get(word) ?? []);
  const sentences = text.split(/\n|[.;] |。/);
  const forbidden = new Set(sentences.filter((sentence) => FORBIDS_CALLING.test(sentence)).flatMap(mentioned));
  return [...new Set(mentioned(text.replace(OWN_NAME, '')))].filter((offer) => !forbidden.has(offer));
}

/** The offer whose name and description share the most words with the task, if any shares one. */
export function closestTo(task: string, offers: Offer[]): Offer | undefined {
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(/\p{L}{4,}/gu));
  const wanted = wordsOf(task);
  const score = ({ name, description }: Offer) => wordsOf(`${name} ${description}`).intersection(wanted).size;
  return offers.filter(score).toSorted((a, b) => score(b) - score(a))[0];
}
