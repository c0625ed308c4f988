import * as fc from 'fast-check';

export const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) };

const FRAGMENTS = [
  ...'\\`*_~[]()<>|&#!-+=:."\'a1日 \n\t'.split(''),
  ' ',
  '\n\n',
  '\r\n',
  '    ',
  '```',
  '~~~',
  '---',
  '**',
  '1. ',
  '- ',
  '> ',
  '&amp;',
  '&#60;',
  '{{ y }}',
  '{% z %}',
  '<script>',
  '<!--',
  '<b x="',
  '](',
  '![',
  '[x]',
  '[x]: ',
  '(javascript:x)',
  'javascript:x',
  '<ftp://a>',
  '[^1]',
  '(a/b)',
  '](a',
  '/',
  '&#58;',
  'https://a.example/',
  'www.a.example',
  '(https://a.example)',
  '| a | b |\n|-|-|\n',
];

/** Text that is dense with what Markdown reads as markup. */
export const markupLike = fc
  .array(fc.constantFrom(...FRAGMENTS), { maxLength: 14, size: 'max' })
  .map((parts) => parts.join(''));
export const anyText = fc.oneof({ weight: 5, arbitrary: markupLike }, fc.string(), fc.string({ unit: 'grapheme' }));
