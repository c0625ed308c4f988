import { Webhook } from 'standardwebhooks';
import { nextId, startService } from './service.js';

const secretOf = (word) => `whsec_${Buffer.from(word.repeat(8)).toString('base64')}`;

export async function startWebhook() {
  const service = await startService(({ raw, headers, path }, keep) => {
    const { type, data } = new Webhook(secretOf(path)).verify(raw, headers);
    keep({ text: data.report ?? data.question.text, type, data, path, id: headers['webhook-id'] });
    return [200, {}];
  });

  function signed(payload, { age = 0, forged = false } = {}) {
    const [id, at] = [`msg_${nextId()}`, new Date(Date.now() - age * 1000)];
    const body = JSON.stringify({ from: 'app', ...payload });
    const signature = new Webhook(secretOf(forged ? '/reply' : 'incoming')).sign(id, at, body);
    const timestamp = String(Math.floor(at / 1000));
    const headers = { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signature };
    return { path: '/hooks/generic', body, headers };
  }

  return {
    ...service,
    vars: {
      WEBHOOK_SIGNING_SECRET: secretOf('incoming'),
      WEBHOOK_ALLOW: 'app,other',
      WEBHOOK_REPLY: `${service.url}/reply`,
      WEBHOOK_REPLY_SECRET: secretOf('/reply'),
      ARCHIVE: `${service.url}/archive`,
      ARCHIVE_SECRET: secretOf('/archive'),
    },
    busy: [429, {}, { 'retry-after': '2' }],
    signed,
  };
}
