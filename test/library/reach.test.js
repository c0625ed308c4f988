import { describe, expect, test } from 'vitest';
import { expandSkill } from '../../src/library/expand.ts';
import {
  blockingProblems,
  childNamed,
  definitionOf,
  skillNamed,
  skillsFor,
  whyUnknown,
} from '../../src/library/reach.ts';
import { agent, errorsOf, load, skill } from './files.js';

const names = (list) => list.map(({ name }) => name);

describe('teams', () => {
  const library = load({
    'x/lead.md': agent('lead', 'tools: Agent, Skill'),
    'x/deep/editor.md': agent('editor'),
    'x/skills/own/SKILL.md': skill(),
    'x/skills/manual/SKILL.md': skill('disable-model-invocation: on'),
    'y/editor.md': agent('editor'),
    'y/plan.md': agent('plan', 'steps:\n  - Agent: { subagent_type: editor }\n  - Agent: { subagent_type: lead }'),
    'y/skills/other/SKILL.md': skill(),
    'skills/shared/SKILL.md': skill(),
  });
  const lead = definitionOf(library, 'lead');

  test('bare Agent reaches the team, and a name reaches any team', () => {
    expect(lead.children).toEqual(['x:editor', 'lead']);
    expect(definitionOf(library, 'plan').children).toEqual(['y:editor', 'lead']);
  });

  test("a name that teams share means one's own, and is never guessed from outside", () => {
    expect(errorsOf(library)).toEqual([]);
    expect(childNamed(lead, 'editor')).toBe('x:editor');
    expect(childNamed(lead, 'y:editor')).toBeUndefined();
    expect(definitionOf(library, 'editor')).toBeUndefined();
    expect(whyUnknown(library, 'editor')).toMatch(/Choose from x:editor, y:editor/);
  });

  test("the Skill tool lists the team's skills and the shared ones", () => {
    expect(names(skillsFor(library, lead))).toEqual(['shared', 'own']);
    expect(skillsFor(library, definitionOf(library, 'x:editor'))).toEqual([]);
    expect(skillNamed(library, lead, '/own').name).toBe('own');
    expect(skillNamed(library, lead, 'other')).toBeUndefined();
  });

  test('each plugin is a team', () => {
    const plugins = load({ 'plugins/p/agents/r.md': agent('r'), 'plugins/q/agents/r.md': agent('r') });
    expect(errorsOf(plugins)).toEqual([]);
    expect(definitionOf(plugins, 'q:r').file).toBe('plugins/q/agents/r.md');
  });
});

describe('broken files', () => {
  const library = load({
    'x/cracked-file.md': '---\nname: cracked\ntools: [Read\n---\n',
    'x/open.md': agent('open', 'tools: Agent'),
    'x/loose.md': agent('loose', 'model: haiku'),
    'x/alone.md': agent('alone'),
    'x/todo.md': 'Write this.',
    'y/far.md': agent('far', 'tools: Agent(near)'),
    'y/near.md': agent('near', 'tools: Agent(cracked)'),
    'y/calls-loose.md': agent('calls-loose', 'tools: Agent(loose)'),
    'z/user.md': agent('user', 'tools: Skill'),
    'z/skills/bad/SKILL.md': skill('model: nothing'),
    'w/skills/quiet/SKILL.md': skill('user-invocable: false'),
  });

  test.each([
    ['cracked', ['x/cracked-file.md']],
    ['cracked-file', ['x/cracked-file.md']],
    ['open', ['x/cracked-file.md']],
    ['far', ['x/cracked-file.md']],
    ['loose', ['x/cracked-file.md']],
    ['todo', ['x/todo.md']],
    ['user', ['z/skills/bad/SKILL.md']],
    ['/quiet', ['w/skills/quiet/SKILL.md']],
    ['calls-loose', []],
    ['alone', []],
    ['main', []],
  ])('%s is stopped by %j', (root, files) => {
    expect(blockingProblems(library, root).map(({ file }) => file)).toEqual(files);
  });

  test('main is offered what is sound', () => {
    const main = definitionOf(library, 'main');
    expect(main.children).toEqual(['alone', 'loose', 'calls-loose', 'general-purpose', 'Explore', 'Plan']);
    expect(names(skillsFor(library, main))).toEqual(['quiet']);
  });
});

test('a file may define main', () => {
  expect(definitionOf(load({ 'm.md': agent('main') }), 'main').file).toBe('m.md');
});

describe('a skill as a node', () => {
  const library = load({
    'reader.md': agent('reader', 'tools: Read\nmodel: haiku\neffort: low', 'Read closely.'),
    'skills/plain/SKILL.md': skill('model: opus\nallowed-tools: Bash(ls *) Agent WebFetch', 'On $ARGUMENTS'),
    'skills/forked/SKILL.md': skill('context: fork\nagent: reader\neffort: high'),
    'skills/look/SKILL.md': skill('context: fork\nagent: Explore'),
  });

  test('has the default tools and those it allows', () => {
    expect(definitionOf(library, '/plain')).toMatchObject({
      name: '/plain',
      body: 'On $ARGUMENTS',
      model: 'opus',
      tools: expect.arrayContaining(['Read', 'Agent', 'Bash', 'AskUserQuestion']),
      children: ['reader'],
      toolsByOmission: false,
      delegatesOnlyAsRoot: false,
    });
  });

  test('takes on the agent that it names', () => {
    const forked = { tools: ['Read'], model: 'haiku', effort: 'high', instructions: 'Read closely.', children: [] };
    expect(definitionOf(library, '/forked')).toMatchObject(forked);
    expect(definitionOf(library, '/look').tools).toEqual(['Read', 'Glob', 'Grep', 'LS', 'WebSearch', 'WebFetch']);
  });
});

test.each([
  ['On $ARGUMENTS.', 'a "b c"', 'On a "b c".'],
  ['$1, $ARGUMENTS[0], $2', 'a "b c"', 'b c, a, $2'],
  ['$0 $1', "it's 'a b'", "it's a b"],
  ['$topic-notes|$depth|$HOME', 'tides', 'tides-notes||$HOME'],
  ['Costs \\$1.00, $0', 'a b', 'Costs $1.00, a'],
  ['Nothing.', 'a', 'Nothing.\n\nARGUMENTS: a'],
  ['Nothing.', '', 'Nothing.'],
  ['$ARGUMENTS', '$0 $& ${CLAUDE_SESSION_ID} !`ls`', '$0 $& ${CLAUDE_SESSION_ID} !`ls`'],
  ['${CLAUDE_SKILL_DIR} ${CLAUDE_PROJECT_DIR} ${CLAUDE_SESSION_ID} ${CLAUDE_EFFORT}', '', 'skills/s . run-1 low'],
  ['Diff: !`git diff`', '', 'Diff: (not run, as there is no shell here: `git diff`)'],
])('%j with %j expands', (body, given, expanded) => {
  const { skills } = load({ 'skills/s/SKILL.md': skill('arguments: topic depth\neffort: low', body) });
  expect(expandSkill(skills.get('s'), given, { runId: 'run-1' })).toBe(expanded);
});
