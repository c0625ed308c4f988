import { defineTool } from 'edaha';
import * as z from 'zod';
import { customer, daysAfter, deliveredItem, item, order, TODAY } from './shop.ts';

export const openClaim = defineTool({
  name: 'OpenClaim',
  description: 'Opens a claim for an item that arrived damaged.',
  input: z.object({ customer, order, item, damage: z.string().min(1), remedy: z.enum(['replacement', 'refund']) }),
  run: (asked) => ({
    reference: `CL-${deliveredItem(asked).reference}`,
    next: `The shop will decide on the ${asked.remedy} by ${daysAfter(TODAY, 2)}. Keep the item until then.`,
  }),
});
