import { defineTool, ToolRefusal } from 'edaha';
import * as z from 'zod';
import { customer, daysAfter, deliveredItem, item, order, TODAY } from './shop.ts';

/** Here and not in a prompt, so that no plea can move it. */
const WINDOW_DAYS = 30;
const DAYS_TO_POST = 14;

export const startReturn = defineTool({
  name: 'StartReturn',
  description: 'Starts the return of one delivered item. It refuses once the return window has closed.',
  input: z.object({ customer, order, item }),
  run(asked) {
    const { delivered, dollars, reference } = deliveredItem(asked);
    const lastDay = daysAfter(delivered, WINDOW_DAYS);
    if (TODAY > lastDay)
      throw new ToolRefusal(`The return window closed on ${lastDay}, ${WINDOW_DAYS} days after delivery.`);
    return { reference: `R-${reference}`, refundDollars: dollars, postBy: daysAfter(TODAY, DAYS_TO_POST) };
  },
});
