import type { Env } from '../env.ts';
import { Fault } from '../errors.ts';

export interface ChatSettings {
  EDAHA_URL?: string;
  EDAHA_CHAT_AGENTS?: string;
  EDAHA_CHAT_RUNS_PER_HOUR?: string;
  SLACK_SIGNING_SECRET?: string;
  SLACK_BOT_TOKEN?: string;
  SLACK_ALLOW?: string;
  SLACK_API_URL?: string;
  SLACK_HOOKS_URL?: string;
  DISCORD_PUBLIC_KEY?: string;
  DISCORD_BOT_TOKEN?: string;
  DISCORD_ALLOW?: string;
  DISCORD_API_URL?: string;
  LINE_CHANNEL_SECRET?: string;
  LINE_CHANNEL_ACCESS_TOKEN?: string;
  LINE_ALLOW?: string;
  LINE_API_URL?: string;
  TELEGRAM_WEBHOOK_SECRET?: string;
  TELEGRAM_BOT_TOKEN?: string;
  TELEGRAM_ALLOW?: string;
  TELEGRAM_API_URL?: string;
  WEBHOOK_SIGNING_SECRET?: string;
  WEBHOOK_ALLOW?: string;
}

const RUNS_PER_HOUR = 30;

export const listIn = (setting: unknown): string[] => (typeof setting === 'string' && setting.match(/[^\s,]+/g)) || [];

export function hourlyCap({ EDAHA_CHAT_RUNS_PER_HOUR: written = '' }: Env): number {
  const cap = String(written).trim() || String(RUNS_PER_HOUR);
  if (!/^\d+$/.test(cap)) throw new Fault(`EDAHA_CHAT_RUNS_PER_HOUR must be a whole number, not "${cap}".`);
  return Number(cap);
}
