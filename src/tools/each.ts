import { Fault } from '../errors.ts';
import { hashOf } from '../hash.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { isReceiptLine } from '../step/receipt.ts';
import { kindOf, resolve, type Scope } from '../values/names.ts';

/** The items of the list that `each` names. A step that was skipped leaves null, which has none. */
export function itemsOf(each: string, scope: Scope): Json[] {
  const list = resolve(each, scope) ?? [];
  if (!Array.isArray(list)) throw new Fault(`each takes a list, and ${each} is ${kindOf(list)}.`);
  return list;
}

/** The item's own fields, without what an earlier `each` added about another child. */
export function ownFields(item: Json): JsonObject {
  if (!isObject(item)) return { item };
  if (!isReceiptLine(item.receipt)) return item;
  const added = 'answer' in item ? ['answer', 'receipt', 'missing'] : ['error', 'receipt'];
  return Object.fromEntries(Object.entries(item).filter(([key]) => !added.includes(key)));
}

/** The same for an item, and for its row in the result of an `each`. */
export const itemHashOf = (item: Json): string => hashOf(JSON.stringify(ownFields(item)));
