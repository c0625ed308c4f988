// A model that follows a routine: load a skill, ask, fetch, select, delegate, write, answer. It looks at its own
// earlier calls and repeats none of them, so it always ends.
import type { ContentBlock } from '@anthropic-ai/sdk/resources/messages';
import { type JsonObject, textOf } from '../json.ts';
import { type Brief, briefOf, closestTo, handOver, namedIn, type Offer, offersOf } from './brief.ts';
import { filledOutline, templateIn } from './format.ts';
import { excerpt, invent, linksIn, placeholder } from './invent.ts';
import { choiceMade, copiesWanted, questionIn } from './question.ts';
import type { Exchange, ModelRequest } from './request.ts';
import { callBlock, searchBlocks, textBlock } from './wire.ts';

const MOST_FETCHES = 8;
const MOST_ITEMS = 5;
const ITEMS = 'items';
const SKILL = 'skill';
const ITEM_FIELDS = ['title', 'description', 'link', 'source', 'published', 'language'];

type Move = (request: ModelRequest, brief: Brief) => ContentBlock[];

const callsTo = ({ history }: ModelRequest, tool: string) => history.filter(({ name }) => name === tool);
const storedAs = ({ input }: Exchange) => textOf(input.as ?? '');
const hasItems = ({ text }: Exchange) => /^Stored as .*\n(List of [1-9]|\[\{)/.test(text);

/** The system prompt has a schema that structured output cannot carry. */
function schemaOf({ schema, system }: ModelRequest): JsonObject | undefined {
  const [, inWords] = /of this schema:\n(.*)/.exec(system) ?? [];
  return schema ?? (inWords ? (JSON.parse(inWords) as JsonObject) : undefined);
}

/** A move that is made at most once, and only if its tool is offered. */
const once =
  (tool: string, inputsOf: (request: ModelRequest, brief: Brief) => object[]): Move =>
  (request, brief) =>
    request.tools.includes(tool) && callsTo(request, tool).length === 0
      ? inputsOf(request, brief).map((input) => callBlock(tool, input))
      : [];

const untried = (request: ModelRequest, { trail }: Brief, tool: string) =>
  offersOf(request, tool).filter(({ name }) => !trail.includes(name));

/** What a root that is told nothing would pick by description. */
const bestFit = (request: ModelRequest, brief: Brief) =>
  brief.trail.length === 0 && request.turn === 1 && namedIn(brief.instructions, offersOf(request, 'Agent')).length === 0
    ? closestTo(brief.subject, [...offersOf(request, 'Skill'), ...offersOf(request, 'Agent')])
    : undefined;

const loadSkill = once('Skill', (request, brief) => {
  const offers = untried(request, brief, 'Skill');
  const aboutSkills = brief.instructions.match(/^.*(skill|スキル).*$/gim)?.join('\n') ?? '';
  const fit = bestFit(request, brief);
  const skill = namedIn(aboutSkills, offers)[0] ?? offers.find(({ name }) => name === fit?.name);
  return skill ? [{ skill: skill.name, args: handOver(excerpt(brief.subject), brief, skill.name), as: SKILL }] : [];
});

const ask = once('AskUserQuestion', (request, brief) => {
  const question = questionIn(brief);
  return question && !choiceMade(request, brief) ? [{ questions: [question] }] : [];
});

const search = once('WebSearch', (_request, { instructions, subject }) =>
  /\b(web)?search|検索/i.test(instructions) ? [{ query: excerpt(subject, 80) || 'sample' }] : [],
);

const fetchLinks = once('WebFetch', (_request, { instructions }) =>
  linksIn(instructions)
    .slice(0, MOST_FETCHES)
    .map((url, index) => ({ url, as: `fetched${index + 1}` })),
);

const select: Move = (request, { instructions }) => {
  const from = callsTo(request, 'WebFetch').filter(hasItems).map(storedAs);
  const earlier = callsTo(request, 'Select');
  // A row of quoted words reads as a filter. If no sample passes it, go on without, so that the children get work.
  const row = /("[^"\n]+"[\s,/]+){2,}"[^"\n]+"/.exec(instructions)?.[0];
  const filters = [...(row ? [row.split('"').filter((_, index) => index % 2 === 1)] : []), []];
  const match = filters[earlier.length];
  if (from.length === 0 || !match || earlier.some(hasItems)) return [];
  return [callBlock('Select', { from, match, unique: 'link', sort: '-published', limit: MOST_ITEMS, as: ITEMS })];
};

function childCall({ name, input: declared }: Offer, brief: Brief, each: boolean, ordinal: number, copy?: number) {
  const unfilled = Object.entries(declared).filter(([field]) => !each || !ITEM_FIELDS.includes(field));
  const task = each ? '{{ item.title }}\n\n{{ item.description }}' : excerpt(brief.subject, 400);
  return callBlock('Agent', {
    subagent_type: name,
    prompt: handOver(task, brief, name),
    description: each ? undefined : excerpt(brief.subject, 60),
    input:
      unfilled.length > 0
        ? invent({ type: 'object', properties: Object.fromEntries(unfilled) }, { ...brief, fields: {} }, copy)
        : undefined,
    each: each ? ITEMS : undefined,
    as: `answer${ordinal}`,
  });
}

const delegate: Move = (request, brief) => {
  const selection = callsTo(request, 'Select').at(-1);
  const fetches = callsTo(request, 'WebFetch');
  const gotNothing = selection ? !hasItems(selection) : fetches.length > 0 && fetches.every(({ isError }) => isError);
  if (gotNothing) return [];

  const offers = untried(request, brief, 'Agent');
  const named = namedIn(brief.instructions, offers);
  const fit = bestFit(request, brief);
  const wanted = named.length > 0 ? named : offers.filter(({ name }) => offers.length === 1 || name === fit?.name);
  const started = callsTo(request, 'Agent').map(({ input }) => input.subagent_type);
  const together = /parallel|concurrent|simultaneous|並列|同時/i.test(brief.instructions);
  const next = wanted.filter(({ name }) => !started.includes(name)).slice(0, together ? undefined : 1);
  const copies = wanted.length === 1 ? copiesWanted(request, brief) : undefined;
  return next
    .flatMap((offer) => Array<Offer>(copies ?? 1).fill(offer))
    .map((offer, index) =>
      childCall(offer, brief, Boolean(selection), started.length + index + 1, copies && index + 1),
    );
};

const write = once('Write', (_request, { due, subject }) =>
  due.map((file_path) => ({ file_path, content: `${placeholder(`Sample ${file_path}: ${subject}`)}\n` })),
);

const readForTemplate = once('Read', (_request, brief) => templateIn(brief)?.reads ?? []);

const table = (list: string, lastColumn: string) =>
  `| Item | Source | ${lastColumn} |\n|---|---|---|\n{% for row in ${list} -%}\n` +
  `| [{{ row.title }}]({{ row.link }}) | {{ row.source }} | {{ row.${lastColumn.toLowerCase()} }} |\n{% endfor %}`;

function section(child: Exchange): string {
  const heading = `## ${textOf(child.input.subagent_type ?? '')}\n\n`;
  if (child.isError) return `${heading}(rehearsal) This child failed.`;
  return child.input.each ? table(storedAs(child), 'Answer') : `${heading}{{ ${storedAs(child)} | markdown }}`;
}

const returnResults = once('Return', (request, brief) => {
  if (schemaOf(request) || filledOutline(brief)) return [];
  const prescribed = templateIn(brief);
  if (prescribed && !callsTo(request, 'Read').some(({ isError }) => isError))
    return [{ template: prescribed.template }];
  const sections = callsTo(request, 'Agent').map(section);
  const forked = callsTo(request, 'Skill').some(({ text }) => text.startsWith(`Stored as ${SKILL}:`));
  if (forked) sections.unshift(`{{ ${SKILL} | markdown }}`);
  if (sections.length === 0 && callsTo(request, 'Select').some(hasItems)) sections.push(table(ITEMS, 'Description'));
  return sections.length > 0 ? [{ template: sections.join('\n\n') }] : [];
});

const answer: Move = (request, brief) => {
  const searches = request.tools.includes('web_search');
  const sources = (searches || callsTo(request, 'WebSearch').some(({ isError }) => !isError) ? [1, 2] : []).map(
    (number) => ({
      title: `Sample source ${number}`,
      url: `https://example.com/samples/source-${number}`,
    }),
  );
  const links = [...sources.map(({ url }) => url), ...brief.links];
  const prose = [
    placeholder(request.results.length === 0 && request.turn > 1 ? request.latest : brief.subject),
    ...sources.map(({ title, url }) => `- [${title}](${url})`),
  ];
  const text = filledOutline({ ...brief, links }) ?? prose.join('\n');
  const schema = schemaOf(request);
  return [
    ...(searches ? searchBlocks(excerpt(brief.subject, 80), sources) : []),
    textBlock(schema ? JSON.stringify(invent(schema, { ...brief, links })) : text),
  ];
};

export function nextMove(request: ModelRequest): ContentBlock[] {
  const brief = briefOf(request);
  const moves = [loadSkill, ask, search, fetchLinks, select, delegate, write, readForTemplate, returnResults].values();
  return moves.map((move) => move(request, brief)).find((blocks) => blocks.length > 0) ?? answer(request, brief);
}
