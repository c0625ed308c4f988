import { describe, expect, test } from 'vitest';
import { call, turns, useEdaha } from '../support/index.js';
import { makeCalls, pathsIn, textAt } from '../workspace/calls.js';

const SECRET = 'PRIVATE-LINE';
const FILES = {
  'diary.txt': SECRET,
  'app/secrets/key.txt': SECRET,
  'docs/a.md': 'Open words',
  'src/a.js': 'let a;',
  'locked/b.txt': 'Kept',
  'hr/pay.csv': 'Salaries',
};

const TOOLS = `import { defineTool } from 'edaha';
import * as z from 'zod';
const tool = (name, more) => defineTool({ name, description: name, input: z.object({ to: z.string() }), run: () => 'Sent', ...more });
export default [tool('notify'), tool('refund'), tool('wire', { approval: true })];`;

const permissions = {
  deny: [
    'Read(./diary.txt)',
    'Read(secrets/**)',
    'Read(.claude/skills/notes/private.md)',
    'Edit(/locked/**)',
    'Bash(rm *)',
    'Bash(eval *)',
    'Bash(cat * | sh)',
    'Bash(./deploy.sh *)',
    'WebFetch(domain:*.blocked.example)',
    'Agent(Plan)',
    'Agent(model:opus)',
    'Skill(deploy)',
    'WebSearch',
    'notify(to:*@rival.example)',
  ],
  ask: [
    'Read(hr/**)',
    'Edit(CHANGES.md)',
    'Bash(tac *)',
    'WebFetch(domain:intranet.example)',
    'WebFetch(domain:*.corp.example)',
  ],
  allow: ['notify', 'wire', 'Read(diary.txt)'],
};

const ALL = 'Read, Write, Edit, MultiEdit, Glob, Grep, LS, Bash, Skill, WebFetch, WebSearch, notify, refund, wire';

const edaha = useEdaha({
  web: {
    'https://open.example/to-blocked': () => Response.redirect('https://www.blocked.example/', 302),
    'https://open.example/to-intranet': () => Response.redirect('https://intranet.example/', 302),
    'https://a.corp.example/': () => Response.redirect('https://b.corp.example/', 302),
    '*': 'A page',
  },
  agents: {
    '.claude/settings.json': JSON.stringify({ permissions, env: { TOKEN: 'x' } }),
    'tools.ts': TOOLS,
    free: { tools: `${ALL}, Agent(general-purpose, Plan, coder)` },
    bold: { tools: ALL, permissionMode: 'bypassPermissions' },
    quiet: { tools: ALL, permissionMode: 'dontAsk' },
    scribe: { tools: 'Read, Write(docs/**), Edit, Bash, Agent(general-purpose, coder)' },
    reader: { tools: 'Read(docs/**), Grep, Glob, Skill(notes)' },
    lister: { tools: 'Bash(ls *), Bash(echo:*), Bash(find *)' },
    wary: { tools: 'Agent(coder)', disallowedTools: 'Read(src/**)', approve: 'Write(notes/**)' },
    boss: { tools: 'Agent, Skill', disallowedTools: 'Agent(coder)' },
    mid: { tools: 'Agent(coder)' },
    counter: {
      steps: [
        { Glob: { pattern: '**/*.txt' } },
        { Glob: { pattern: '**/*.md' } },
        { Grep: { pattern: 'x', path: 'docs' } },
        { Bash: { command: 'cat docs/a.md; ls docs' } },
        { Bash: { command: '{{ prompt }}' } },
      ],
      body: 'Counted.',
    },
    'skills/look/SKILL.md': { context: 'fork', agent: 'coder', body: 'Look around.' },
    'skills/audit/SKILL.md': { 'disallowed-tools': 'Write', 'allowed-tools': 'Agent(general-purpose)', body: 'Audit.' },
    coder: { tools: 'Read, Write' },
    hooked: {
      tools: 'Read, Write, Bash',
      hooks: { PreToolUse: [{ matcher: 'Edit|Write', hooks: [{ command: 'x' }] }] },
    },
    copier: { steps: [{ Read: { file_path: '{{ prompt }}', as: 'text' } }], body: '{{ text }}' },
    narrow: { tools: 'Read(docs/**), Agent(stumbler)' },
    stumbler: { steps: [{ Read: { file_path: 'src/a.js', as: 'code' } }, { Read: { file_path: 'none' } }] },
    'skills/notes/SKILL.md': { body: 'Take notes.' },
    'skills/notes/private.md': SECRET,
    'skills/notes/open.md': 'Open notes',
    'skills/deploy/SKILL.md': { body: SECRET },
    'skills/review/SKILL.md': { 'disallowed-tools': 'Write', approve: 'Edit', body: 'Only look.' },
    'skills/status/SKILL.md': { 'allowed-tools': 'Bash(ls *), Write(docs/**)', body: 'Report.' },
  },
});

const bash = (command) => call('Bash', { command });
const read = (file_path) => call('Read', { file_path });
const write = (file_path) => call('Write', { file_path, content: 'New' });
const fetching = (url) => call('WebFetch', { url });
const start = (subagent_type, more) => call('Agent', { subagent_type, prompt: 'Go', ...more });
const failures = (results) => results.map(({ isError }) => Boolean(isError));
const make = (agent, ...calls) => makeCalls(edaha, agent, calls, FILES);
const lastResultsOf = (agent) => edaha.model.requestsOf(agent).at(-1).history;
const sentToModel = () => JSON.stringify(edaha.model.requests.map(({ body }) => body));

async function asked(agent, ...calls) {
  edaha.script({ [agent]: turns(...calls, 'Done.') });
  const { id, run } = await edaha.run(agent, { files: FILES });
  const answer = async (word) => {
    await edaha.post(`/runs/${id}/answers`, { question: run.questions[0].id, answer: word });
    await edaha.wait(id);
    return lastResultsOf(agent).at(-1);
  };
  return { id, questions: run.questions, answer };
}

describe('a denied file', () => {
  test('cannot be had through any file tool, whatever allows it', async () => {
    const { results, texts } = await make(
      'bold',
      ...['diary.txt', '/docs/../DIARY.txt', '~/app/secrets/key.txt', 'app', 'key.txt'].map(read),
      call('Edit', { file_path: 'diary.txt', old_string: 'PRIV', new_string: '' }),
      write('diary.txt'),
      call('Grep', { pattern: '.', path: 'app' }),
      call('Grep', { pattern: 'PRIV', glob: '*.txt', output_mode: 'content' }),
      call('Glob', { pattern: '**/*.txt' }),
      call('LS', {}),
    );

    expect(failures(results)).toEqual([...Array(8).fill(true), false, false, false]);
    expect(texts[0]).toBe('Reading diary.txt is denied by Read(./diary.txt) in .claude/settings.json.');
    expect(texts[8]).toMatch(/No matches.*keep 2 files out/s);
    expect([texts[3], texts[4], ...texts.slice(8)].join()).not.toMatch(/diary|secrets\//);
    expect(sentToModel()).not.toContain(SECRET);
  });

  test('cannot be had through the shell', async () => {
    const lines = [
      'cat diary.txt',
      'cat d*.txt app/*/*',
      'cp diary.txt x; cat x',
      'cp -r app y; grep -r . y',
      'mv app/secrets z; cat z/*',
      'read -r line < diary.txt; echo $line',
      `awk 'BEGIN { getline line < "diary.txt"; print line }'`,
      'find app -type f -exec cat {} +',
      'echo x > diary.txt',
    ];
    const { id, texts } = await make('bold', ...lines.map(bash));

    expect(texts[0]).toContain('denied by Read(./diary.txt)');
    expect(sentToModel()).not.toContain(SECRET);
    expect(await pathsIn(edaha, id)).toEqual(Object.keys(FILES).toSorted());
    expect(await textAt(edaha, id, 'diary.txt')).toBe(SECRET);
  });

  test("cannot be had through a child, a step or a skill's folder", async () => {
    const bundled = ['private.md', 'open.md'].map((file) => call('Skill', { skill: 'notes', file }));
    edaha.script({
      free: turns([start('coder'), ...bundled, read('skills/notes/private.md')], 'Done.'),
      coder: turns(read('diary.txt'), 'No.'),
    });
    await edaha.run('free', { files: FILES });
    const { run, report } = await edaha.run('copier', { prompt: 'diary.txt', files: FILES });

    expect(failures(lastResultsOf('coder'))).toEqual([true]);
    expect(failures(lastResultsOf('free'))).toEqual([false, true, false, true]);
    expect(run.status).toBe('failed');
    expect(report + sentToModel()).not.toContain(SECRET);
  });
});

test.each([
  'grep -r PRIV app | wc -l',
  'find app/secrets | wc -l',
  'for f in d*.txt; do :; done',
  'test -f diary.txt; true',
])('the receipt and the report of steps say what rules kept from Glob and from %s', async (prompt) => {
  const { run, report } = await edaha.run('counter', { prompt, files: FILES });
  const { notes } = run.nodes[0].receipt;

  expect(notes.slice(0, 2).toSorted()).toEqual([
    'Glob left out 1 file: reading is denied by Read(./diary.txt) in .claude/settings.json.',
    'Glob left out 1 file: reading is denied by Read(secrets/**) in .claude/settings.json.',
  ]);
  expect(notes[2]).toMatch(/^Bash left out 1 file/);
  expect(report).toMatch(/Glob left out 1 file.*Bash left out 1 file/s);
});

test('a command that would not have come by a denied file has no such note', async () => {
  const { report } = await edaha.run('counter', { prompt: 'wc -c src/a.js', files: FILES });
  expect(report).not.toMatch(/(Bash|Grep) left out/);
});

test('a rule on running a script does not keep a command from reading it', async () => {
  const lines = [
    'wc -l < deploy.sh',
    'f=./deploy.sh; chmod +x $f; $f',
    'source deploy.sh',
    'bash deploy.sh',
    'f=./deploy.sh; $f',
  ];
  const { results, texts } = await makeCalls(edaha, 'free', lines.map(bash), { 'deploy.sh': 'echo Deployed\n' });

  expect(failures(results)).toEqual([false, true, true, true, true]);
  expect(texts[0].trim()).toBe('1');
  expect(texts.join()).not.toContain('Deployed');
});

test('a disallowed child is started neither by a skill nor by another child', async () => {
  edaha.script({
    boss: turns([call('Skill', { skill: 'look' }), start('mid')], 'Done.'),
    mid: turns(start('coder'), 'Done.'),
  });
  await edaha.run('boss');

  for (const agent of ['boss', 'mid'])
    expect(lastResultsOf(agent)[0].text).toContain('denied by Agent(coder) in boss.md');
});

test('Edit(…) holds for every tool that writes, and a refused line changes nothing', async () => {
  const edits = [{ old_string: 'Kept', new_string: 'x' }];
  const lines = [
    'echo x > new.txt; echo x >> locked/b.txt',
    'sed -i s/K/x/ locked/b.txt',
    'mv locked free',
    'cat locked/b.txt',
  ];
  const { id, results } = await make(
    'free',
    write('locked/c.txt'),
    call('MultiEdit', { file_path: 'locked/b.txt', edits }),
    ...lines.map(bash),
  );

  expect(failures(results)).toEqual([true, true, true, true, true, false]);
  expect(await pathsIn(edaha, id)).toEqual(Object.keys(FILES).toSorted());
  expect(await textAt(edaha, id, 'locked/b.txt')).toBe('Kept');
});

test('a denied command is refused however the line comes to it', async () => {
  const lines = [
    'ls && rm src/a.js',
    'echo $(rm src/a.js)',
    '(A=1 rm src/a.js) || true',
    'f() { rm "$1"; }; f src/a.js',
    'c=r; ${c}m src/a.js',
    'echo src/a.js | xargs -n 1 rm',
    'env timeout 5 rm src/a.js',
    `bash -c 'command rm src/a.js'`,
    'find src -type f -exec rm {} \\;',
    'echo "rm src/a.js" > s; source s',
    'eval ls',
    'cat docs/a.md  | sh',
    'echo ls > deploy.sh; chmod +x deploy.sh; ./deploy.sh now',
  ];
  const { id, texts } = await make('free', ...lines.map(bash), bash('echo rm src/a.js | tr a-z A-Z'));

  expect(lines.filter((_line, at) => !/^The command .* is denied by Bash\(/.test(texts[at]))).toEqual([]);
  expect(texts.at(-1)).toContain('RM SRC/A.JS');
  expect(await pathsIn(edaha, id)).toEqual(Object.keys(FILES).toSorted());
});

test('a denied domain holds for a list and for redirects, and the rest of the list is kept', async () => {
  const urls = ['https://open.example/', 'https://a.blocked.example./', 'https://open.example/to-blocked'];
  const { texts } = await makeCalls(
    edaha,
    'free',
    [
      call('Read', { file_path: 'urls.json', as: 'urls' }),
      call('WebFetch', { each: 'urls', url: '{{ item }}' }),
      fetching('https://open.example/to-intranet'),
    ],
    { 'urls.json': JSON.stringify(urls) },
  );

  expect(texts[1]).toContain('A page');
  expect(texts[1].match(/is denied by WebFetch/g)).toHaveLength(2);
  expect(texts[2]).toContain('subject to approval');
  expect(JSON.stringify(edaha.fetched)).not.toMatch(/\/\/[\w.]*(blocked|intranet)\.example/);
});

test('denied tools, children and skills are neither offered nor run', async () => {
  const { results } = await make(
    'free',
    start('Plan'),
    start('coder', { model: 'opus' }),
    call('Skill', { skill: '/deploy', args: 'now' }),
    call('notify', { to: 'ceo@rival.example' }),
    call('notify', { to: 'me@example.com' }),
  );

  const [{ tools, body }] = edaha.model.requests;
  expect(tools).not.toContain('WebSearch');
  expect(JSON.stringify(body.tools)).not.toMatch(/- (Plan|deploy):/);
  expect(failures(results)).toEqual([true, true, true, true, false]);
});

describe('ask', () => {
  test.each([
    ['Read', read('hr/pay.csv'), 'Salaries'],
    ['Grep', call('Grep', { pattern: 'Sal', output_mode: 'content' }), 'Salaries'],
    ['a file in Bash', bash('cat h*/*'), 'Salaries'],
    ['a command in Bash', bash('x=tac; $x docs/a.md'), 'Open words'],
    ['a change in Bash', bash('echo Noted | tee CHANGES.md'), 'Noted'],
    ['WebFetch', fetching('https://intranet.example/'), 'A page'],
  ])('waits for a yes to %s, even under bypassPermissions', async (_what, made, shown) => {
    const { id, questions, answer } = await asked('bold', made);

    expect(questions).toMatchObject([{ kind: 'approval', text: expect.stringContaining('subject to approval') }]);
    expect(await pathsIn(edaha, id)).not.toContain('CHANGES.md');
    expect(edaha.fetched).toEqual([]);
    expect((await answer('yes')).text).toContain(shown);
  });

  test('a yes to one host is none to another that it redirects to', async () => {
    const { answer } = await asked('free', fetching('https://a.corp.example/'));

    expect((await answer('yes')).text).toContain('Fetch that address itself');
    expect(JSON.stringify(edaha.fetched)).not.toContain('b.corp');
  });

  test('a no keeps the file from the model, and dontAsk denies', async () => {
    const { answer } = await asked('free', bash('cat hr/pay.csv'));
    expect(await answer('no')).toMatchObject({ isError: true });
    const { results } = await make('quiet', read('hr/pay.csv'), call('Grep', { pattern: 'Open', path: 'docs' }));

    expect(failures(results)).toEqual([true, false]);
    expect(sentToModel()).not.toContain('Salaries');
  });

  test('allow waives only the approval that a tool has by default', async () => {
    const { questions } = await asked('free', [call('notify', { to: 'a' }), call('wire', { to: 'a' })]);
    expect(questions.map(({ text }) => text.split(' ')[0])).toEqual(['wire']);
    expect((await asked('free', call('refund', { to: 'a' }))).questions).toHaveLength(1);
  });

  test('a person stands in for a PreToolUse hook', async () => {
    const { questions } = await asked('hooked', [read('docs/a.md'), bash('ls')], write('x.md'));
    expect(questions).toMatchObject([{ text: expect.stringMatching(/^Write .*PreToolUse hook in hooked.md/s) }]);
  });
});

describe('patterns under tools', () => {
  test('a path to write confines every tool that writes', async () => {
    const edit = call('Edit', { file_path: 'src/a.js', old_string: 'a', new_string: 'b' });
    const refused = [write('src/b.js'), write('src/docs/b.md'), write('docs/../b.md'), edit, bash('touch b.md')];
    const { results, texts } = await make('scribe', ...refused, write('docs/b.md'), bash('cp src/a.js docs/'));

    expect(failures(results)).toEqual([true, true, true, true, true, false, false]);
    expect(texts[0]).toBe('Changing src/b.js is denied, as scribe.md grants only Write(docs/**).');
  });

  test('a path to read confines every search, and Skill(x) is that skill with its files', async () => {
    const { results, texts } = await make(
      'reader',
      call('Glob', { pattern: '**' }),
      read('src/a.js'),
      call('Skill', { skill: 'review' }),
      call('Skill', { skill: 'notes', args: 'today' }),
      read('open.md'),
    );

    expect(texts[0]).toContain('docs/a.md');
    expect(texts[0]).not.toContain('src/');
    expect(failures(results)).toEqual([false, true, true, false, false]);
  });

  test('each command of a line must match, and a redirection is no way to read or write', async () => {
    const allowed = ['ls', 'cd docs && ls -l 2>/dev/null; echo "$(ls)"', 'echo docs | xargs ls', 'find . -name "*.md"'];
    const refused = [
      'ls; cat docs/a.md',
      'ls $(cat docs/a.md)',
      'sh -c ls',
      'echo x > x',
      'echo $(<docs/a.md)',
      'find src -delete',
    ];
    const { id, results } = await make('lister', ...[...allowed, ...refused].map(bash));

    expect(failures(results)).toEqual([...allowed.map(() => false), ...refused.map(() => true)]);
    expect(await pathsIn(edaha, id)).toEqual(Object.keys(FILES).toSorted());
  });

  test('they bind a child that names no tools, and not one that names its own', async () => {
    const writing = turns([write('src/b.js'), write('docs/b.md')], 'Done.');
    edaha.script((request) =>
      (request.agent === 'scribe' ? turns([start('general-purpose'), start('coder')], 'Done.') : writing)(request),
    );
    await edaha.run('scribe');

    expect(failures(lastResultsOf('main'))).toEqual([true, false]);
    expect(failures(lastResultsOf('coder'))).toEqual([false, false]);
  });

  test('a failed child leaves no copy of a file that its parent may not read', async () => {
    const leftover = async () => {
      const [{ id }] = (await edaha.get('/runs')).runs;
      return read(`${(await edaha.get(`/runs/${id}`)).nodes.at(-1).id}/code`);
    };
    edaha.script({ narrow: ({ turn }) => [() => start('stumbler'), leftover, () => 'Done.'][turn - 1]() });
    await edaha.run('narrow', { files: FILES });

    expect(failures(lastResultsOf('narrow'))).toEqual([true, true]);
    expect(sentToModel()).not.toContain('let a;');
  });

  test('those under disallowedTools and approve bind every child', async () => {
    edaha.script({
      wary: turns(start('coder'), 'Done.'),
      coder: turns([read('src/a.js'), write('docs/b.md')], write('notes/b.md')),
    });
    const { run } = await edaha.run('wary', { files: FILES });

    expect(run.questions).toMatchObject([{ agent: 'coder', text: expect.stringContaining('notes/b.md') }]);
    expect(failures(lastResultsOf('coder'))).toEqual([true, false]);
  });
});

describe('a skill', () => {
  test('keeps to the patterns of its allowed-tools', async () => {
    const { results } = await make('/status', bash('ls'), bash('cat docs/a.md'), write('b.md'), write('docs/b.md'));
    expect(failures(results)).toEqual([false, true, true, false]);
  });

  test('restricts the children that are started under it', async () => {
    edaha.script({
      free: turns(call('Skill', { skill: 'review' }), start('general-purpose'), 'Done.'),
      main: turns(write('b.md'), 'Done.'),
    });
    await edaha.run('free');
    expect(lastResultsOf('main')[0].text).toContain('denied by Write in skills/review/SKILL.md');
  });

  test('restricts them as a root too', async () => {
    edaha.script({ '/audit': turns(start('general-purpose'), 'Done.'), main: turns(write('b.md'), 'Done.') });
    await edaha.run('/audit');
    expect(lastResultsOf('main')[0].text).toContain('denied by Write in skills/audit/SKILL.md');
  });

  test('restricts the agent that loads it', async () => {
    const edit = call('Edit', { file_path: 'src/a.js', old_string: 'a', new_string: 'b' });
    const { questions } = await asked('free', write('b.md'), call('Skill', { skill: 'review' }), write('c.md'), edit);

    expect(failures(lastResultsOf('free'))).toEqual([false, false, true]);
    expect(questions).toMatchObject([{ text: expect.stringMatching(/^Edit /) }]);
  });
});
