export const DISCORD_API = 'https://discord.com/api/v10';

/** Discord may block a request that does not name its client in this form. */
export const DISCORD_CLIENT = { 'user-agent': 'DiscordBot (edaha, 1)' };

/** To see a channel, and to post in it and in its threads. */
export const DISCORD_PERMISSIONS = 2 ** 10 + 2 ** 11 + 2 ** 38;

/** The slash command, as Discord registers it. */
export const DISCORD_COMMAND = {
  name: 'edaha',
  type: 1,
  description: 'Start an agent, or reply to one',
  options: [{ name: 'text', type: 3, description: 'An agent and its task, or: reply …, cancel, help', required: true }],
};
