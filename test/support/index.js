export { writeAgents } from './agents.js';
export { startEdaha, useEdaha } from './edaha.js';
export { startModel } from './model.js';
export { call, cut, httpError, inOrder, raw, reply, search, stall, streamError, turns } from './replies.js';
export { rss } from './web.js';
