import { useMemo } from 'preact/hooks';
import { useLoad } from '../hooks.ts';
import { languageOf } from '../words.ts';
import { Await } from './basics.tsx';

/** The parser is most of the page's weight, so it comes when first needed. */
export function Markdown({ text }: { text: string }) {
  const parser = useLoad(() => import('./elements.ts'), []);
  const elements = useMemo(() => parser.value?.elementsOf(text), [parser.value, text]);
  return (
    <div class="prose" lang={languageOf(text)}>
      <Await load={parser}>{() => elements}</Await>
    </div>
  );
}
