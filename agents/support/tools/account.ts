import { defineTool } from 'edaha';
import * as z from 'zod';
import { accountOf, customer } from './shop.ts';

export const getAccount = defineTool({
  name: 'GetAccount',
  description: "A customer's email address, loyalty points and connected devices.",
  input: z.object({ customer }),
  readOnly: true,
  run: (asked) => accountOf(asked.customer),
});

/** It takes no address, so nobody can talk an agent into sending the link elsewhere. */
export const sendPasswordReset = defineTool({
  name: 'SendPasswordReset',
  description: 'Sends a reset link to the email address on the account, and to no other.',
  input: z.object({ customer }),
  run: (asked) => ({ sentTo: accountOf(asked.customer).email, lastsMinutes: 30 }),
});
