import { useLayoutEffect, useRef, useState } from 'preact/hooks';

export const ROW_HEIGHT = matchMedia('(pointer: coarse)').matches ? 46 : 30;
/** Rows are drawn in blocks of this many, with one to spare on each side, so most frames of a scroll draw nothing. */
const BLOCK = 8;

/** Which rows of a scrolling list are near enough to the screen to draw. */
export function useWindow() {
  const scroller = useRef<HTMLDivElement>(null);
  const [block, setBlock] = useState(0);
  const [fitting, setFitting] = useState(Math.ceil(innerHeight / ROW_HEIGHT));

  useLayoutEffect(() => {
    const element = scroller.current!;
    element.addEventListener('scroll', () => setBlock(Math.floor(element.scrollTop / ROW_HEIGHT / BLOCK)));
    const sizes = new ResizeObserver(() => setFitting(Math.ceil(element.clientHeight / ROW_HEIGHT)));
    sizes.observe(element);
    return () => sizes.disconnect();
  }, []);

  function reveal(index: number) {
    const element = scroller.current!;
    const top = index * ROW_HEIGHT;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + ROW_HEIGHT - element.clientHeight));
  }
  return { scroller, first: Math.max(0, (block - 1) * BLOCK), end: (block + 2) * BLOCK + fitting, fitting, reveal };
}
