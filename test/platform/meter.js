// A Worker's entry that wraps the built one. It counts what Cloudflare bills or limits, and refuses a second write to an
// R2 key within a second, as production does. Locally every object shares one isolate, and so these counts.
import { env } from 'cloudflare:workers';
import worker, * as classes from './engine.js';

export * from './engine.js';

let counts = {};
let most = {};
const add = (name, amount = 1) => (counts[name] = (counts[name] ?? 0) + amount);
const peak = (name, amount) => (most[name] = Math.max(most[name] ?? 0, amount));
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const bytesOf = (value) => value?.byteLength ?? Buffer.byteLength(String(value));

function wrap(prototype, name, around) {
  const original = prototype[name];
  prototype[name] = function (...args) {
    return around.call(this, () => original.apply(this, args), ...args);
  };
}

/** Gives the function that ends one piece of an object's work. Time counts once, however many pieces overlap. */
const busy = new WeakMap();
function beginWork(ctx, name) {
  const state = busy.get(ctx) ?? busy.set(ctx, { name, pieces: 0 }).get(ctx);
  if (state.pieces++ === 0) state.since = Date.now();
  return () => --state.pieces === 0 && add(`seconds ${state.name}`, (Date.now() - state.since) / 1000);
}

let isStorageWatched = false;
function watchStorage(ctx) {
  if (isStorageWatched) return;
  isStorageWatched = true;
  wrap(Object.getPrototypeOf(ctx.storage.sql), 'exec', (exec, query, ...parameters) => {
    peak('statementBytes', bytesOf(query));
    peak('parameters', parameters.length);
    peak('rowBytes', total(parameters.map(bytesOf)));
    if (/\b(LIKE|GLOB)\b/.test(query)) add('patterns');
    const cursor = exec();
    add('rowsWritten', cursor.rowsWritten);
    return cursor;
  });
  for (const name of ['setAlarm', 'deleteAlarm'])
    wrap(Object.getPrototypeOf(ctx.storage), name, (change) => (add('rowsWritten'), change()));
  wrap(Object.getPrototypeOf(ctx), 'waitUntil', function (wait, work) {
    const end = beginWork(this);
    work.then(end, end);
    return wait();
  });
}

let isInCall = false;
for (const name of Object.keys(classes).filter((key) => key !== 'default' && key !== 'Step')) {
  const { prototype } = classes[name];
  for (const [method, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (method === 'constructor' || !value) continue;
    wrap(prototype, method, function (call) {
      if (isInCall) return call();
      watchStorage(this.ctx);
      add('objectRequests');
      add(`requests ${name}`);
      if (name === 'Run') peak('runBytes', this.ctx.storage.sql.databaseSize);
      const end = beginWork(this.ctx, name);
      let result;
      isInCall = true;
      try {
        return (result = call());
      } finally {
        isInCall = false;
        Promise.resolve(result).then(end, end);
      }
    });
  }
}
wrap(classes.Step.prototype, 'run', (run) => (add('steps'), run()));

const writtenAt = new Map();
function write(keys) {
  for (const key of [keys].flat()) {
    if (Date.now() - writtenAt.get(key) < 1000) {
      add('r2Refusals');
      throw new Error('Reduce your concurrent request rate for the same object. (10058)');
    }
    writtenAt.set(key, Date.now());
  }
}
const bucket = Object.getPrototypeOf(env.BUCKET);
wrap(bucket, 'put', async (put, key) => (write(key), add('r2Writes'), put()));
wrap(bucket, 'delete', async (remove, keys) => (write(keys), remove()));
wrap(bucket, 'list', (list) => (add('r2Writes'), list()));
for (const name of ['get', 'head']) wrap(bucket, name, (read) => (add('r2Reads'), read()));

wrap(Object.getPrototypeOf(env.STEPS), 'sendBatch', (send, messages) => {
  const sizes = messages.map(({ body }) => bytesOf(JSON.stringify(body)));
  add('messages', messages.length);
  peak('batchMessages', messages.length);
  peak('batchBytes', total(sizes));
  peak('messageBytes', Math.max(...sizes));
  return send();
});

// The global `fetch` makes only model calls here.
wrap(globalThis, 'fetch', async (call) => {
  if (env.METER_MODEL_SECONDS) await scheduler.wait(1000 * env.METER_MODEL_SECONDS);
  return call();
});

export default {
  ...worker,
  queue: (...args) => (add('batches'), worker.queue(...args)),
  fetch(request, ...rest) {
    if (!request.url.endsWith('/meter')) return worker.fetch(request, ...rest);
    const reading = Response.json({ counts, most });
    [counts, most] = [{}, {}];
    return reading;
  },
};
