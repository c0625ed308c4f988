import { defineTool } from 'edaha';
import * as z from 'zod';
import { customer, order, orderOf } from './shop.ts';

const ON_THE_WAY: Record<string, { arrives: string; latest: string }> = {
  'A-100': { arrives: '2026-03-14', latest: 'Held for two days at the depot by a storm, and now moving again' },
  'A-400': { arrives: '2026-03-17', latest: 'Not yet collected from the shop' },
};

export const trackParcel = defineTool({
  name: 'TrackParcel',
  description: "When an order's parcel will arrive, and the carrier's latest word on it.",
  input: z.object({ customer, order }),
  readOnly: true,
  run(asked) {
    const { delivered } = orderOf(asked);
    return { order: asked.order, ...(delivered ? { delivered } : ON_THE_WAY[asked.order]) };
  },
});

export const deliveryOptions = defineTool({
  name: 'DeliveryOptions',
  description: 'The ways to have a new order delivered, with prices and speeds.',
  input: z.object({}),
  readOnly: true,
  run: () => [
    { service: 'standard', dollars: 5, workingDays: 4 },
    { service: 'express', dollars: 18, workingDays: 1 },
  ],
});
