import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import type { Agent } from '../library/definition.ts';
import type { Deployed } from '../run/deployed.ts';
import type { Tool } from '../step/call.ts';
import type { StepContext } from '../step/context.ts';
import { agentTool, describeChildren } from './agent.ts';
import { askTool } from './ask.ts';
import { mcpTool } from './mcp/index.ts';
import { declarationOf, type ServedTool } from './mcp/listing.ts';
import { withName } from './outside.ts';
import { returnTool } from './return.ts';
import { selectTool } from './select.ts';
import { describeSkills, skillTool } from './skill.ts';
import { userTool } from './user.ts';
import { webFetchTool } from './web-fetch.ts';
import { webSearchTool } from './web-search.ts';
import { workspaceTools } from './workspace/index.ts';

const TOOLS = new Map<string, Tool<unknown>>(
  Object.entries({
    Agent: agentTool,
    Skill: skillTool,
    AskUserQuestion: askTool,
    WebFetch: webFetchTool,
    WebSearch: webSearchTool,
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
export function toolFor({ frame, job, userTools }: StepContext, name: string): Tool | undefined {
  const isWithheld =
    name === 'Agent' && (frame.atDeepest ?? job.depth >= job.deepest) && frame.agent.tools.includes(name);
  if (!frame.callable.includes(name) && !isWithheld) return undefined;
  const served = frame.served.find((tool) => tool.name === name);
  const own = userTools.get(name);
  return served ? mcpTool(served) : ((own ? userTool(own) : TOOLS.get(name)) as Tool | undefined);
}

/** Every model call pays for these, so they carry nothing that the model does not need. */
function inputSchemaOf(schema: z.ZodType): Anthropic.Tool.InputSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === 0) delete jsonSchema.minimum;
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      delete jsonSchema.propertyNames;
    },
  });
  return { ...described, type: 'object' };
}

export function declareTools(
  { library, userTools }: Deployed,
  agent: Agent,
  callable: string[],
  served: ServedTool[],
): Anthropic.ToolUnion[] {
  return callable.flatMap((name): Anthropic.ToolUnion[] => {
    const own = userTools.get(name);
    if (own) return [{ name, description: own.description, input_schema: withName(inputSchemaOf(own.input)) }];
    const tool = TOOLS.get(name);
    if (!tool) return served.filter((one) => one.name === name).map(declarationOf);
    const description = [tool.description, LISTINGS.get(name)?.(library, agent)].filter(Boolean).join('\n');
    return [{ name, description, input_schema: inputSchemaOf(tool.schema) }];
  });
}
