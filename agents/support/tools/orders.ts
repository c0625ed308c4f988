import { defineTool, ToolRefusal } from 'edaha';
import * as z from 'zod';
import { customer, order, orderOf, ordersOf } from './shop.ts';

export const findOrders = defineTool({
  name: 'FindOrders',
  description: "A customer's orders, or one of them, with items, prices and status.",
  input: z.object({ customer, order: order.optional() }),
  readOnly: true,
  run: (asked) => (asked.order ? [orderOf({ ...asked, order: asked.order })] : ordersOf(asked.customer)),
});

export const cancelOrder = defineTool({
  name: 'CancelOrder',
  description: 'Cancels an order and refunds it. It refuses once the order has left.',
  input: z.object({ customer, order }),
  run(asked) {
    const { status, items } = orderOf(asked);
    if (status !== 'packing')
      throw new ToolRefusal(`Order ${asked.order} is already ${status}, so it cannot be cancelled.`);
    return { cancelled: asked.order, refundDollars: items.reduce((sum, { dollars }) => sum + dollars, 0) };
  },
});
