import * as z from 'zod';

export const WebhookRequest = z
  .strictObject({
    from: z.string().min(1).max(200).describe('A name in WEBHOOK_ALLOW'),
    text: z.string().default(''),
    agent: z.string().optional().describe('The agent to start'),
    input: z.record(z.string(), z.unknown()).optional(),
    run: z.string().optional().describe('The run to continue or answer'),
    question: z.string().optional(),
  })
  .refine(({ agent, run }) => (agent === undefined) !== (run === undefined), 'give either agent or run');
