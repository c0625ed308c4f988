import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import type { Agent, Library } from '../library/definition.ts';
import type { Tool } from '../step/call.ts';
import type { StepContext } from '../step/context.ts';
import { agentTool, describeChildren } from './agent.ts';
import { askTool } from './ask.ts';
import { returnTool } from './return.ts';
import { selectTool } from './select.ts';
import { describeSkills, skillTool } from './skill.ts';
import { webFetchTool } from './web-fetch.ts';
import { workspaceTools } from './workspace/index.ts';

const TOOLS = new Map<string, Tool<unknown>>(
  Object.entries({
    Agent: agentTool,
    Skill: skillTool,
    AskUserQuestion: askTool,
    WebFetch: webFetchTool,
    Select: selectTool,
    Return: returnTool,
    ...workspaceTools,
  }),
);

/** What these tools' descriptions end with. */
const LISTINGS = new Map([
  ['Agent', describeChildren],
  ['Skill', describeSkills],
]);

/** `Agent` answers even where it is withheld for depth, so that the attempt goes on record. */
export function toolFor({ frame, job }: StepContext, name: string): Tool | undefined {
  const isWithheld = name === 'Agent' && job.depth >= job.deepest && frame.agent.tools.includes(name);
  return frame.callable.includes(name) || isWithheld ? (TOOLS.get(name) as Tool | undefined) : undefined;
}

/** Every model call pays for these, so they carry nothing that the model does not need. */
function inputSchemaOf(schema: z.ZodType): Anthropic.Tool.InputSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === 0) delete jsonSchema.minimum;
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      delete jsonSchema.propertyNames;
    },
  });
  return { ...described, type: 'object' };
}

/** Each search that a turn may make is money held, so an agent that only has the tool by omission gets fewer. */
const webSearch = ({ toolsByOmission }: Agent): Anthropic.WebSearchTool20260318 => ({
  type: 'web_search_20260318',
  name: 'web_search',
  allowed_callers: ['direct'],
  max_uses: toolsByOmission ? 2 : 5,
});

export function declareTools(library: Library, agent: Agent, callable: string[]): Anthropic.ToolUnion[] {
  return callable.flatMap((name): Anthropic.ToolUnion[] => {
    if (name === 'WebSearch') return [webSearch(agent)];
    const tool = TOOLS.get(name);
    if (!tool) return [];
    const description = [tool.description, LISTINGS.get(name)?.(library, agent)].filter(Boolean).join('\n');
    return [{ name, description, input_schema: inputSchemaOf(tool.schema) }];
  });
}
