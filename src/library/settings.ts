// The fields that agents and skills share.
import { Fault, messageOf } from '../errors.ts';
import { isObject } from '../json.ts';
import { schemaProblem } from '../values/field-schemas.ts';
import { pathOf } from '../workspace/paths.ts';
import { DEFAULTS } from './built-in.ts';
import type { Agent, Fields } from './definition.ts';
import type { Path } from './frontmatter.ts';
import { checkRestriction, checkServerNames, readGrants, restricted } from './grants.ts';
import { readMcpServers } from './mcp.ts';
import { listedModel, type Models } from './models.ts';
import { type Named, resolveName } from './names.ts';
import { suggestion } from './nearest.ts';
import { readHooks, readPatterns, withRules } from './restrictions.ts';
import * as forms from './schemas.ts';
import { field, type Source } from './source.ts';
import { reportUnknownSkill, type Surroundings } from './surroundings.ts';

const MODEL_SYNONYMS = new Map([
  ['default', 'inherit'],
  ['opusplan', 'opus'],
]);

export function readModel(source: Source, place: Path, written: string, models: Models): string {
  if (listedModel(models, written)) return written;
  // `[1m]` asks Claude Code for the long context.
  const plain = written.toLowerCase().replace(/\[\w+\]$/, '');
  const model = MODEL_SYNONYMS.get(plain) ?? plain;
  if (model === 'inherit' || listedModel(models, model)) return model;
  if (model.startsWith('claude-')) {
    const remedy = `Use ${Object.keys(models).join(', ')}, or add its price to EDAHA_MODELS.`;
    source.warn(place, `Unknown model "${model}" is sent as written and counted at the highest price. ${remedy}`);
  } else source.error(place, `Unknown model "${written}". ${suggestion(model, [...Object.keys(models), 'inherit'])}`);
  return model;
}

function readFields(source: Source, key: string): Fields | undefined {
  const written = source.data[key];
  if (isObject(written) && written.type === 'object' && isObject(written.properties)) {
    source.error([key], `"${key}" takes the fields themselves. Move what is under "properties" up, and drop the rest.`);
    return undefined;
  }
  const fields = field(source, key, forms.Fields);
  for (const [name, schema] of Object.entries(fields ?? {})) {
    const problem = schemaProblem(schema);
    if (problem) source.error([key, name], `Bad "${key}.${name}": ${problem}`);
  }
  return fields;
}

function readProduces(source: Source): string[] | undefined {
  const paths = field(source, 'produces', forms.Paths);
  for (const path of paths ?? []) {
    try {
      pathOf(path);
      if (/\*|\{\{/.test(path))
        throw new Fault(`"${path}" is taken as it stands. Name each file, with no pattern or template.`);
    } catch (error) {
      source.error(['produces'], `Bad "produces": ${messageOf(error)}`);
    }
  }
  return paths;
}

/** Reports inputs that `agent` does not declare and, if `given` is all it will get, those that it lacks. */
export function checkInput(source: Source, place: Path, given: string[], agent: Agent, isAll: boolean): void {
  const declared = Object.keys(agent.input);
  for (const name of declared.length ? given.filter((one) => !declared.includes(one)) : []) {
    source.error([...place, 'input', name], `"${agent.name}" has no input "${name}". ${suggestion(name, declared)}`);
  }
  const lacking = declared.filter((name) => !given.includes(name) && agent.input[name]?.default === undefined);
  if (isAll && lacking.length) {
    source.error(
      place,
      `"${agent.name}" needs the input "${lacking.join('", "')}". Give it here under "input", or give it a default.`,
    );
  }
}

/** `base` with what the file sets laid over it. Of `tools`, it takes only the servers; the rest is left to the caller. */
export function readSettings(file: Named, around: Surroundings, tools: string[], base = DEFAULTS): Agent {
  const { source, name, team } = file;
  const model = field(source, 'model', forms.Text);
  const asking = readGrants(source, 'approve') ?? [];
  const approve = restricted(asking.filter(({ scope }) => scope === undefined));
  checkRestriction(source, 'approve', restricted(asking), around.tools);
  const policy = around.policyFor(source.file);
  const mode =
    field(source, 'permissionMode', forms.PermissionMode) ??
    (base.permissionMode === 'default' ? policy.defaultMode : base.permissionMode);

  const skills = (field(source, 'skills', forms.Names) ?? []).map((written) => ({
    written,
    found: resolveName(written.replace(/^\//, ''), team, around.skills),
  }));
  const unknownSkills = skills.filter(({ found }) => !found).map(({ written }) => written);
  for (const skill of unknownSkills) reportUnknownSkill(source, skill, around);

  const servers = readMcpServers(source, around.serversFor(source.file), tools);
  const agent: Agent = {
    ...base,
    name,
    team,
    file: source.file,
    body: source.body,
    description: field(source, 'description', forms.Text) ?? '',
    model: model ? readModel(source, ['model'], model, around.models) : base.model,
    fallbackModel:
      field(source, 'fallbackModel', forms.Names)?.map((one) =>
        readModel(source, ['fallbackModel'], one, around.models),
      ) ?? base.fallbackModel,
    effort: field(source, 'effort', forms.Effort) ?? base.effort,
    maxTokens: field(source, 'maxTokens', forms.Count) ?? base.maxTokens,
    maxTurns: field(source, 'maxTurns', forms.Count) ?? base.maxTurns,
    cacheTtl: field(source, 'experimental', forms.Experimental)?.cacheTtl ?? base.cacheTtl,
    missingTools: [...base.missingTools, ...unknownSkills.map((skill) => `Skill(${skill})`)],
    preloadedSkills: [...new Set([...base.preloadedSkills, ...skills.flatMap(({ found }) => found ?? [])])],
    instructions: field(source, 'omitClaudeMd', forms.Flag) ? undefined : around.instructionsFor(source.file),
    permissionMode: mode === 'bypassPermissions' && policy.forbidsBypass ? policy.defaultMode : mode,
    mcpServers: [...new Map([...base.mcpServers, ...servers].map((one) => [one.name, one])).values()],
    input: readFields(source, 'input') ?? {},
    output: readFields(source, 'output') ?? base.output,
    produces: readProduces(source) ?? base.produces,
    limits: field(source, 'limits', forms.Limits) ?? base.limits,
    schedule: field(source, 'schedule', forms.Schedules) ?? [],
    deliver: field(source, 'deliver', forms.Destinations) ?? [],
    approve: [...base.approve, ...approve],
    handoff: field(source, 'handoff', forms.Flag) ?? false,
    fold: false,
  };
  checkServerNames(source, 'approve', restricted(asking), agent);
  for (const [at, { input = {} }] of agent.schedule.entries()) {
    checkInput(
      source,
      Array.isArray(source.data.schedule) ? ['schedule', at] : ['schedule'],
      Object.keys(input),
      agent,
      true,
    );
  }
  const hooks = policy.hasHooks ? readHooks(source) : [];
  return withRules(agent, policy.own, readPatterns(source, 'approve', asking, 'ask', around.tools), hooks);
}
