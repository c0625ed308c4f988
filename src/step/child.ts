// From a definition and a task to a node that a run can make.
import { Fault } from '../errors.ts';
import type { Agent, Library, Task } from '../library/definition.ts';
import { modelFor, ROOT_MODEL } from '../library/models.ts';
import { blockingProblems, definitionOf, whyUnknown } from '../library/reach.ts';
import type { Deployed } from '../run/deployed.ts';
import { type Child, SEARCHER } from '../tree/messages.ts';
import { headOf } from '../values/preview.ts';
import { frameFor, type Place } from './frame.ts';
import { briefed, openingMessage } from './prompts.ts';
import { quoteOf } from './quote.ts';
import { searchFrame } from './search.ts';
import { textBlock } from './show.ts';

/** The definition of a root, unless an error in anything that it reaches must stop it. */
export function runnable(library: Library, name: string): Agent {
  const problems = blockingProblems(library, name).map(({ file, line, message }) => `${file}:${line}: ${message}`);
  if (problems.length) throw new Fault(`${name} cannot run:\n${problems.join('\n')}`, 'bad_definitions');
  const agent = definitionOf(library, name);
  if (!agent) throw new Fault(whyUnknown(library, name), 'not_found');
  return agent;
}

/** A quote needs only the length of a run's id. */
const ANY_RUN = '0'.repeat(16);

export interface Choices extends Place {
  label?: string | undefined;
  /** The call's choice, which beats the file's. */
  model?: string | undefined;
  parentModel?: string | null;
}

export function childFor(world: Deployed, agent: Agent, task: Task, choices: Choices): Omit<Child, 'id'> {
  const { library, models } = world;
  const firstInput = Object.values(task.input).find((value) => typeof value === 'string');
  const named = { agent: agent.name, label: headOf(choices.label || task.prompt || firstInput || '', 80) };
  if (agent.steps) return { ...named, model: null };
  const model = [choices.model, agent.model, choices.parentModel].find((name) => name && name !== 'inherit');
  const price = modelFor(models, model ?? ROOT_MODEL);
  // It asks for money only once it has missed the cache.
  if (agent.cache) return { ...named, model: price.id };
  if (agent.name === SEARCHER) {
    return { ...named, model: price.id, quote: quoteOf(searchFrame(task), price, { ask: [textBlock(task.prompt)] }) };
  }
  const told = briefed(library, agent, task, ANY_RUN, choices.isRoot);
  const ask = [textBlock(openingMessage(agent, told))];
  return { ...named, model: price.id, quote: quoteOf(frameFor(world, agent, choices).frame, price, { ask }) };
}
