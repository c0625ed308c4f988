import { Fault } from '../errors.ts';
import type { Json } from '../json.ts';
import { kindOf, resolve, type Scope } from '../values/names.ts';

/** The items of the list that `each` names. A step that was skipped leaves null, which has none. */
export function itemsOf(each: string, scope: Scope): Json[] {
  const list = resolve(each, scope) ?? [];
  if (!Array.isArray(list)) throw new Fault(`each takes a list, and ${each} is ${kindOf(list)}.`);
  return list;
}
