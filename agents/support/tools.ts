// The team's own list, so that this folder also runs alone.
import { getAccount, sendPasswordReset } from './tools/account.ts';
import { openClaim } from './tools/claims.ts';
import { deviceLog } from './tools/diagnostics.ts';
import { cancelOrder, findOrders } from './tools/orders.ts';
import { startReturn } from './tools/returns.ts';
import { deliveryOptions, trackParcel } from './tools/shipping.ts';

export default [
  findOrders,
  cancelOrder,
  trackParcel,
  deliveryOptions,
  startReturn,
  getAccount,
  sendPasswordReset,
  deviceLog,
  openClaim,
];
