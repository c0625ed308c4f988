/** The names of edaha's own settings: the model's, the engine's and each chat service's. */
export const OWN_SETTING = /^(ANTHROPIC|EDAHA|SLACK|DISCORD|LINE|TELEGRAM|WEBHOOK)_/;
