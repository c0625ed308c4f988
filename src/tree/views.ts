// Types alone, so that a client does not load the schemas that they come from.
import type { infer as Infer } from 'zod';
import type * as schemas from './view-schemas.ts';

export type Usage = Infer<typeof schemas.Usage>;
export type Receipt = Infer<typeof schemas.Receipt>;
export type NodeView = Infer<typeof schemas.NodeView>;
export type CallView = Infer<typeof schemas.CallView>;
export type TurnView = Infer<typeof schemas.TurnView>;
export type NodeDetail = Infer<typeof schemas.NodeDetail>;
export type Question = Infer<typeof schemas.Question>;
export type Origin = Infer<typeof schemas.Origin>;
export type Delivery = Infer<typeof schemas.Delivery>;
export type Round = Infer<typeof schemas.Round>;
export type RunSummary = Infer<typeof schemas.RunSummary>;
export type RunView = Infer<typeof schemas.RunView>;
export type RunUpdate = Infer<typeof schemas.RunUpdate>;

export type NodeStatus = NodeView['status'];
export type RunStatus = RunSummary['status'];
export type Ending = Exclude<RunStatus, 'running' | 'waiting'>;

export const hasEnded = (status: RunStatus): status is Ending => status !== 'running' && status !== 'waiting';

/** It has not ended, or still has something to send. */
export const isActive = ({ status, deliveries }: RunSummary): boolean =>
  !hasEnded(status) || deliveries.some((delivery) => delivery.status === 'pending');
