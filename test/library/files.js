import { loadLibrary } from '../../src/library/load.ts';

/** An agent file whose `fields` start on line 4. */
export const agent = (name, fields = 'tools: []', body = 'Do it.') =>
  `---\nname: ${name}\ndescription: About ${name}.\n${fields}\n---\n${body}\n`;

export const skill = (fields = '', body = 'Follow this.') => `---\ndescription: A skill.\n${fields}\n---\n${body}\n`;

export const load = (files, options) => loadLibrary(new Map(Object.entries(files)), options);

export const errorsOf = (library) => library.problems.filter(({ severity }) => severity === 'error');

export const agentWith = (fields, options) => load({ 'a.md': agent('a', fields) }, options).agents.get('a');
