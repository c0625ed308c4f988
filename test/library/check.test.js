import { expect, test } from 'vitest';
import { describeProblems } from '../../src/library/describe-problems.ts';
import { staticTree } from '../../src/library/static-tree.ts';
import { agent, load, skill } from './files.js';

const NEIGHBOURS = {
  'helper.md': agent('helper'),
  'typed.md': agent('typed', 'tools: []\ninput: { topic: string }'),
  'draft.md': 'No frontmatter.',
  'skills/style/SKILL.md': skill(),
  'skills/fan-out/SKILL.md': skill('allowed-tools: Task'),
  'skills/manual/SKILL.md': skill('disable-model-invocation: true'),
};

function expectOne(files, file, severity, line, message) {
  const { problems } = load({ ...NEIGHBOURS, ...files });
  expect(problems).toEqual([{ file, severity, line, message: expect.stringMatching(message) }]);
}

test.each([
  ['tool: Read', 'error', 4, /Unknown key "tool". Did you mean "tools"\? .* default tools/],
  ['Tools: Read', 'error', 4, /Did you mean "tools"/],
  ['tools: Raed', 'error', 4, /Unknown tool "Raed". Did you mean "Read"/],
  ['tools: Read, docker, TodoWrite', 'warning', 4, /No such tool here: docker, TodoWrite\. The agent runs without/],
  ['tools: webfetch', 'warning', 4, /webfetch \(did you mean "WebFetch"/],
  ['tools: mcp__git__log', 'warning', 4, /mcp__git__log.*"mcpServers"/],
  ['tools: Bash', 'warning', 4, /no git, no network and no real programs.*mcpServers/],
  ['tools: WebSearch(cats)', 'error', 4, /"WebSearch\(cats\)" in "tools" cannot be enforced/],
  ['tools: WebFetch(domain:one.test/docs)', 'error', 4, /Bad pattern.*Write WebFetch\(domain:example.com\)/],
  ['tools: { read: true }', 'error', 4, /Bad "tools.*Write names with commas/],
  ['tools: Agent(helpr)', 'error', 4, /Unknown agent "helpr". Did you mean "helper"/],
  ['tools: Agent(draft)', 'error', 4, /draft.md is not an agent: start it with frontmatter/],
  ['model: haiku', 'warning', 1, /No tools are listed, so it gets .* write "tools: \[\]"/],
  ['tools: Read\ncache: 1d', 'error', 5, /"cache" is for an agent without tools/],
])('%j', (fields, severity, line, message) => {
  expectOne({ 'a.md': agent('a', fields) }, 'a.md', severity, line, message);
});

test.each([
  ['modle: opus', 'error', /Did you mean "model"/],
  ['colour: red', 'warning', /Unknown key "colour" is ignored. Did you mean "color"/],
  ['author: me\ntags: [x]', 'warning', /Unknown keys "author", "tags", ignored/],
  ['produces: [../a.md]', 'error', /leads out of the workspace/],
  ['produces: out/', 'error', /names a folder/],
  ['produces: "out/*.md"', 'error', /no pattern or template/],
  ['model: sonet', 'error', /Unknown model "sonet". Did you mean "sonnet"/],
  ['model: claude-old-1', 'warning', /counted at the highest price/],
  ['fallbackModel: [gpt]', 'error', /Unknown model "gpt". Choose from .*opus/],
  ['disallowedTools: Wirte', 'error', /restricts nothing. Did you mean "Write"/],
  ['approve: [refund]', 'error', /Unknown tool "refund" in "approve"/],
  ['skills: stlye', 'error', /Unknown skill "stlye". Did you mean "style"/],
  ['skills: elsewhere', 'warning', /Unknown skill "elsewhere".*Add skills\/elsewhere\/SKILL.md/],
  ['skills: [fan-out]', 'warning', /"fan-out" delegates, but this agent cannot. Give it the Agent tool/],
  ['skills: manual', 'warning', /not preloaded/],
  ['hooks: { Stop: [] }', 'warning', /^Hooks do not run here\.$/],
  ['isolation: worktree', 'warning', /no worktrees/],
  ['memory: project', 'warning', /"memory" has no effect/],
  ['mcpServers: [{ git: { command: npx } }]', 'warning', /"git" uses stdio.*Serve it over HTTP/],
  ['mcpServers: [git]', 'warning', /"git" is only named/],
  ['mcpServers: [{ git: { type: http } }]', 'error', /no http\(s\) address/],
  ['mcpServers: [{ git: { url: "https://git.test" } }]', 'warning', /Add mcp__git__\* to "tools"/],
  ['maxTurns: many', 'error', /Bad "maxTurns".*a whole number/],
  ['effort: huge', 'error', /Bad "effort".*"low"/],
  ['handoff: maybe', 'error', /true or false/],
  ['cache: soon', 'error', /not a duration/],
  ['limits: { dollars: 1 }', 'error', /"dollars".*budget/],
  ['input: { topic: { type: text } }', 'error', /Bad "input.topic"/],
  ['output: { type: object, properties: {} }', 'error', /takes the fields themselves/],
  ['schedule: { cron: 0 25 * * * }', 'error', /Bad "schedule.*cron".*25/],
  ['schedule: "* * * * * *"', 'error', /minute, hour, day, month and weekday/],
  ['schedule: 0 0 30 2 *', 'error', /never comes/],
  ['schedule: { cron: 0 7 * * *, timezone: Mars }', 'error', /not a time zone/],
  ['schedule: 0 7 * * *\ninput: { topic: string }', 'error', /needs the input "topic"/],
  ['deliver: [{ fax: 1 }]', 'error', /"fax".*slack/],
  ['deliver: { webhook: "https://one.test" }', 'error', /name of the secret/],
  ['tools: Read', 'error', /not valid YAML: Map keys must be unique/],
])('%j', (fields, severity, message) => {
  expectOne({ 'a.md': agent('a', `tools: []\n${fields}`) }, 'a.md', severity, 5, message);
});

test.each([
  ['fetch it', /A step is a tool with its arguments/],
  ['{ LS: {}, as: files }', /has "LS" and "as". Indent arguments/],
  ['WebFecth: { url: x }', /Unknown tool "WebFecth" in a step. Did you mean "WebFetch"/],
  ['WebFetch: {}', /WebFetch needs "url"/],
  ['WebFetch: { url: {{ first }} }', /Put quotes round/],
  ['WebFetch: { url: "{{ item }}" }', /Unknown name "item".*"each"/],
  ['WebFetch: { url: "{{ input.ulr }}" }', /Unknown input "ulr". Declare it.*url/],
  ['WebFetch: { url: "{{ first | shout }}" }', /Template.*shout/],
  ['Select: { from: first, limt: 1 }', /no argument "limt". Did you mean "limit"/],
  ['Select: { from: first, limit: five }', /Bad "limit" for Select: expected number/],
  ['Select: { from: first, since: lately }', /not a duration/],
  ['Select: { from: [first, frist] }', /Unknown name "frist". Did you mean "first"/],
  ['Select: { from: last }', /Unknown name "last". It is stored only later/],
  ['Select: { from: first, as: input }', /"input" cannot name a result/],
  ['LS: { when: nothing > 1 }', /Unknown name "nothing"/],
  ['Return: { when: first }', /give value or template/],
  ['Agent: { subagent_type: helpr }', /Unknown agent "helpr". Did you mean "helper"/],
  ['Agent: { subagent_type: typed }', /"typed" needs the input "topic"/],
  ['Agent: { subagent_type: typed, each: first, input: { topik: x } }', /no input "topik". Did you mean "topic"/],
  ['Agent: { subagent_type: helper, model: opsu }', /Did you mean "opus"/],
  ['Skill: { skill: stile }', /Unknown skill "stile"/],
])('the step %j', (step, message) => {
  const steps = `input: { url: string }\nsteps:\n  - LS: { as: first }\n  - ${step}\n  - LS: { as: last }`;
  expectOne({ 'a.md': agent('a', steps) }, 'a.md', 'error', 7, message);
});

const STEPS = 'steps:\n  - LS: { as: files }';
test.each([
  [agent('a', STEPS, 'fils\n\n{{ fils }}'), 'error', 9, /Unknown name "fils". Did you mean "files"/],
  [agent('a', STEPS, 'One\n{% for f in files %}'), 'error', 8, /Template.*not closed/],
  [agent('a', STEPS, ''), 'error', 4, /answer will be empty/],
  [agent('a', 'steps:\n  - Write: { file_path: a, content: b }', ''), 'warning', 4, /answer will be empty/],
  [agent('a', 'tools: []\nouput: { keep: { type: boolean } }'), 'error', 5, /Did you mean "output"/],
  [agent('a', 'tools: []\nproduce: [a.md]'), 'error', 5, /Did you mean "produces"/],
  [agent('a', 'tools: []\noutputs: [A summary]'), 'warning', 5, /Did you mean "output"/],
  [agent('a', 'steps: go'), 'error', 4, /must be a list of tool calls/],
  [agent('a', `${STEPS}\ndisallowedTools: LS`), 'error', 5, /takes away/],
  [agent('a', 'steps:\n  - Return: { value: prompt }\n  - LS:'), 'warning', 6, /after a Return/],
  [agent('a', 'tools: Skill', 'Run /fan-out.'), 'warning', 4, /"fan-out" delegates, but this agent cannot/],
  ['', 'warning', 1, /The file is empty/],
  [agent('a:b'), 'error', 2, /Bad name "a:b"/],
  [agent('a', 'tools: []', 'caf\uFFFD'), 'warning', 6, /Save the file as UTF-8/],
  [agent('a', 'tools: []', '\uFFFD'.repeat(30)), 'error', 6, /Save the file as UTF-8/],
  ['---\nname: a\ntools: []\n---\n', 'warning', 1, /no description/],
  ['---\ndescription: A.\ntools: []\n---\n', 'warning', 1, /called "a" after its file/],
  ['---\nname: a\ntools: []\nBody', 'error', 1, /never closed/],
  ['# A\n---\nname: a\ndescription: A.\n---\n', 'error', 1, /must open the file/],
])('the file %j', (text, severity, line, message) => {
  expectOne({ 'a.md': text }, 'a.md', severity, line, message);
});

test.each([
  [skill('', 'Look:\n!`git diff`'), 'warning', 6, /Shell commands in a skill .* are not run/],
  [skill('context: fork\nagent: helpr'), 'error', 4, /Did you mean "helper"/],
  [skill('disable_model_invocation: true'), 'error', 3, /Did you mean "disable-model-invocation"/],
  [skill('tools: Read'), 'warning', 3, /with all other tools disallowed/],
])('the skill %j', (text, severity, line, message) => {
  expectOne({ 'skills/s/SKILL.md': text }, 'skills/s/SKILL.md', severity, line, message);
});

test('a duplicate name within a team', () => {
  expectOne({ 'z.md': agent('helper') }, 'z.md', 'error', 2, /Duplicate name "helper": helper.md has it too/);
});

test('a command that a skill hides', () => {
  expectOne({ 'commands/style.md': 'Old.' }, 'commands/style.md', 'warning', 1, /skills\/style\/SKILL.md has its name/);
});

const many = (count, toolsOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`n${at}.md`, agent(`n${at}`, toolsOf(at))]));
const chain = (length) => many(length, (at) => (at < length - 1 ? `tools: Agent(n${at + 1})` : 'tools: []'));

test('a chain deeper than five', () => {
  expect(load(chain(5)).problems).toEqual([]);
  expectOne(chain(6), 'n0.md', 'warning', 4, /n0 > n1 > n2 > n3 > n4 > n5 is deeper than 5 levels/);
});

test('what many files share is said once', () => {
  const { problems } = load({ ...many(40, () => 'tools: Bash, docker'), 'a.md': agent('a', 'tool: Read') });
  expect(describeProblems(problems).split('\n')).toEqual([
    expect.stringMatching(/^n0.md:4: warning: No such tool here: docker/),
    '  Also at n1.md:4, n10.md:4, n11.md:4 and 36 more.',
    expect.stringMatching(/^n0.md:4: warning: Bash here .* and 36 more\.$/),
    expect.stringMatching(/^a.md:4: error: Unknown key "tool"/),
  ]);
});

test('the static tree draws each branch once, cycles included', () => {
  const library = load({
    't/top.md': agent('top', 'steps:\n  - Agent: { subagent_type: ping }\n  - Agent: { subagent_type: bad }'),
    't/ping.md': agent('ping', 'tools: Agent(pong)\nmodel: opus'),
    't/pong.md': agent('pong', 'tools: Agent(ping)'),
    't/bad.md': '---\nname: bad\n',
  });
  expect(staticTree(library)).toBe(`t/
  top (steps)
  ├─ ping (opus)
  │  └─ pong (inherit)
  │     └─ ping (opus) > as above
  └─ bad (broken)`);
});

test('the static tree of agents that all reach each other has a line each', () => {
  const lines = staticTree(load(many(160, () => 'tools: Agent'))).split('\n');
  expect(lines).toHaveLength(160);
  expect(lines[0]).toBe('n0 (inherit) > any of its team');
});
