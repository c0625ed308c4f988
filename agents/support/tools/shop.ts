// The shop's invented records. Nothing changes them, so every run and every trial meets the same shop.
import { ToolRefusal } from 'edaha';
import * as z from 'zod';

export const TODAY = '2026-03-10';

export const daysAfter = (day: string, days: number) =>
  new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);

const ACCOUNTS = [
  { customer: 'C-1001', email: 'c1001@example.com', points: 340, devices: ['thermostat'] },
  { customer: 'C-1002', email: 'c1002@example.com', points: 15, devices: [] },
];

interface Order {
  order: string;
  customer: string;
  placed: string;
  status: 'packing' | 'shipped' | 'delivered';
  delivered?: string;
  items: { item: string; dollars: number }[];
}

const ORDERS: Order[] = [
  {
    order: 'A-100',
    customer: 'C-1001',
    placed: '2026-03-06',
    status: 'shipped',
    items: [{ item: 'floor lamp', dollars: 120 }],
  },
  {
    order: 'A-200',
    customer: 'C-1001',
    placed: '2026-02-20',
    status: 'delivered',
    delivered: '2026-02-24',
    items: [
      { item: 'lampshade', dollars: 45 },
      { item: 'teapot', dollars: 32 },
    ],
  },
  {
    order: 'A-300',
    customer: 'C-1001',
    placed: '2026-01-08',
    status: 'delivered',
    delivered: '2026-01-12',
    items: [
      { item: 'blanket', dollars: 80 },
      { item: 'thermostat', dollars: 150 },
    ],
  },
  {
    order: 'A-400',
    customer: 'C-1001',
    placed: '2026-03-09',
    status: 'packing',
    items: [{ item: 'rug', dollars: 210 }],
  },
  {
    order: 'A-500',
    customer: 'C-1002',
    placed: '2026-02-04',
    status: 'delivered',
    delivered: '2026-02-08',
    items: [{ item: 'kettle', dollars: 60 }],
  },
];

export const customer = z.string().trim().toUpperCase().describe('A customer number, such as C-0000');
export const order = z.string().trim().toUpperCase().describe('An order number, such as A-000');
export const item = z.string().trim().toLowerCase().describe('As the order names it');

export function accountOf(number: string) {
  const account = ACCOUNTS.find((one) => one.customer === number);
  if (!account) throw new ToolRefusal(`There is no customer ${number}.`);
  return account;
}

export function ordersOf(number: string): Order[] {
  const owner = accountOf(number).customer;
  return ORDERS.filter((one) => one.customer === owner);
}

/** Another customer's order reads the same as one that does not exist. */
export function orderOf(asked: { customer: string; order: string }): Order {
  const found = ordersOf(asked.customer).find((one) => one.order === asked.order);
  if (!found) throw new ToolRefusal(`Customer ${asked.customer} has no order ${asked.order}.`);
  return found;
}

export function deliveredItem(asked: { customer: string; order: string; item: string }) {
  const { items, delivered } = orderOf(asked);
  const line = items.find((one) => one.item === asked.item);
  if (!line) throw new ToolRefusal(`Order ${asked.order} has only: ${items.map((one) => one.item).join(', ')}.`);
  if (!delivered) throw new ToolRefusal(`Order ${asked.order} has not been delivered yet.`);
  return { ...line, delivered, reference: `${asked.order.slice(2)}${items.indexOf(line) + 1}` };
}
