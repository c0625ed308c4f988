export const DISCORD_API = 'https://discord.com/api/v10';

/** The slash command, as Discord registers it. */
export const DISCORD_COMMAND = {
  name: 'edaha',
  type: 1,
  description: 'Start an agent, or reply to one',
  options: [{ name: 'text', type: 3, description: 'An agent and its task, or: reply …, cancel, help', required: true }],
};
