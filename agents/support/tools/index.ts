import { getAccount, sendPasswordReset } from './account.ts';
import { openClaim } from './claims.ts';
import { deviceLog } from './diagnostics.ts';
import { cancelOrder, findOrders } from './orders.ts';
import { startReturn } from './returns.ts';
import { deliveryOptions, trackParcel } from './shipping.ts';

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
