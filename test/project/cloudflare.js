// A mock of the parts of Cloudflare's API that wrangler calls to deploy, on loopback. It holds one Worker.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const ACCOUNT = '0123456789abcdef0123456789abcdef';

class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

const refuse = (...reasons) => {
  throw new Refusal(...reasons);
};

/** The metadata and the modules of a Worker's upload. */
export async function readUpload(bytes) {
  const boundary = bytes.subarray(2, bytes.indexOf('\r\n'));
  const headers = { 'content-type': `multipart/form-data; boundary=${boundary}` };
  const { metadata, ...files } = Object.fromEntries(await new Response(bytes, { headers }).formData());
  const modules = Object.entries(files).map(async ([path, file]) => ({
    path,
    type: file.type,
    bytes: await file.bytes(),
  }));
  return { metadata: JSON.parse(metadata), modules: await Promise.all(modules) };
}

function routesOf(account) {
  const worker = () => account.worker ?? refuse(404, 10007, 'This Worker does not exist on your account.');
  const queueNamed = (name) => account.queues.find(({ queue_name }) => queue_name === name);
  const secrets = () => Object.keys(worker().secrets).map((name) => ({ name, type: 'secret_text' }));

  async function upload({ name, bytes }) {
    const { metadata, modules } = await readUpload(bytes);
    const { bindings, keep_bindings: kept = [] } = metadata;
    for (const { type, bucket_name: bucket, queue_name: queue } of bindings) {
      if (type === 'r2_bucket' && !account.buckets.includes(bucket)) refuse(400, 10085, `No bucket ${bucket}`);
      if (type === 'queue' && !queueNamed(queue)) refuse(400, 11000, `No queue ${queue}`);
    }
    const sent = bindings.filter(({ type }) => type === 'secret_text').map((secret) => [secret.name, secret.text]);
    const all = { ...(kept.includes('secret_text') && account.worker?.secrets), ...Object.fromEntries(sent) };
    account.worker = { name, metadata, modules, secrets: all };
    return { id: name, deployment_id: ACCOUNT };
  }

  return {
    'GET /workers/services/:name': () => worker() && { default_environment: { script: { tag: 'tag', tags: [] } } },
    'GET /workers/scripts/:name/secrets': secrets,
    'GET /workers/scripts/:name/settings': () => ({ bindings: worker().metadata.bindings }),
    'GET /workers/scripts/:name/deployments': () => worker() && { deployments: [] },
    'PUT /workers/scripts/:name': upload,
    'GET /workers/subdomain': () => ({ subdomain: 'example' }),
    'GET /user/tokens/verify': () => refuse(401, 1000, 'Invalid API Token'),
    'GET /user': () => refuse(401, 1000, 'Invalid API Token'),
    'GET /workers/workers/:name': ({ name }) => ({ subdomain: { url: `https://${name}.example.workers.dev` } }),
    'POST /workers/scripts/:name/subdomain': ({ json }) => ({ previews_enabled: true, ...json() }),
    'PUT /workers/scripts/:name/schedules': ({ json }) => ({ schedules: (account.schedules = json()) }),
    'GET /r2/buckets': () => ({ buckets: account.buckets.map((name) => ({ name })) }),
    'GET /r2/buckets/:name': ({ name }) =>
      account.buckets.includes(name) ? { name } : refuse(404, 10006, 'The specified bucket does not exist.'),
    'POST /r2/buckets': ({ json }) => account.buckets.push(json().name) && json(),
    'GET /queues': ({ query }) =>
      account.queues.filter(({ queue_name }) => !query.has('name') || query.has('name', queue_name)),
    'POST /queues': ({ json }) => {
      account.queues.push({ ...json(), queue_id: json().queue_name, producers: [], consumers: [], settings: {} });
      return account.queues.at(-1);
    },
    'POST /queues/:name/consumers': ({ name, json }) =>
      queueNamed(name).consumers.push({ ...json(), script: json().script_name, consumer_id: 'one' }) && json(),
    'PUT /queues/:name/consumers/one': ({ json }) => json(),
  };
}

/** `account.broken` names a route that refuses, and `account.onRequest` hears of each. */
export async function startCloudflare() {
  const account = { worker: null, buckets: [], queues: [], schedules: [], requests: [], surprises: [] };
  const routes = Object.entries(routesOf(account));

  async function answer(request) {
    const { pathname, searchParams: query } = new URL(request.url, 'http://mock');
    const asked = `${request.method} ${pathname.replace(`/accounts/${ACCOUNT}`, '')}`;
    const bytes = await buffer(request);
    account.requests.push(asked);
    for (const [route, handle] of routes) {
      const match = new RegExp(`^${route.replace(':name', '([^/]+)')}$`).exec(asked);
      if (!match) continue;
      await account.onRequest?.(route);
      if (route === account.broken) refuse(403, 10000, 'The mock refuses this.');
      return handle({ name: match[1], query, bytes, json: () => JSON.parse(bytes) });
    }
    account.surprises.push(asked);
    return refuse(404, 7003, 'The mock has no such route.');
  }

  async function respond(request, response) {
    const [status, body] = await answer(request).then(
      (result) => [200, { success: true, errors: [], result }],
      ({ status = 500, code, message }) => [status, { success: false, errors: [{ code, message }], result: null }],
    );
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ messages: [], ...body }));
  }

  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    CLOUDFLARE_API_TOKEN: 'mock-token',
    CLOUDFLARE_ACCOUNT_ID: ACCOUNT,
  };
  return { account, env, close: () => server.close().closeAllConnections() };
}
