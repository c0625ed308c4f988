import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { packaged } from './package.ts';

interface WranglerConfig {
  name: string;
  compatibility_date: string;
  compatibility_flags: string[];
  vars?: Record<string, string>;
  r2_buckets: { binding: string; bucket_name: string }[];
  queues: {
    producers: { binding: string; queue: string }[];
    consumers: { queue: string; max_batch_size?: number; max_batch_timeout?: number; max_retries?: number }[];
  };
  durable_objects: { bindings: { name: string; class_name: string }[] };
  exports: Record<string, { storage: string }>;
}

/** What wrangler.toml says of the Worker, in miniflare's terms. */
export function readBindings() {
  const config = parse(readFileSync(packaged('wrangler.toml'), 'utf8')) as unknown as WranglerConfig;
  return {
    name: config.name,
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    bindings: { ...config.vars },
    r2Buckets: Object.fromEntries(config.r2_buckets.map((bucket) => [bucket.binding, bucket.bucket_name])),
    queueProducers: Object.fromEntries(
      config.queues.producers.map(({ binding, queue }) => [binding, { queueName: queue }]),
    ),
    queueConsumers: Object.fromEntries(
      config.queues.consumers.map((consumer) => [
        consumer.queue,
        {
          maxBatchSize: consumer.max_batch_size,
          maxBatchTimeout: consumer.max_batch_timeout,
          maxRetries: consumer.max_retries,
        },
      ]),
    ),
    durableObjects: Object.fromEntries(
      config.durable_objects.bindings.map(({ name, class_name: className }) => [
        name,
        { className, useSQLite: config.exports[className]?.storage === 'sqlite' },
      ]),
    ),
  };
}
