import type { Liquid } from 'liquidjs';

/** The function behind a filter, for a new filter of that name to call. */
export function handlerOf(liquid: Liquid, name: string) {
  const filter = liquid.filters[name]!;
  return typeof filter === 'function' ? filter : filter.handler;
}
