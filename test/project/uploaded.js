import { runtime } from '../../src/local/runtime.ts';

const TYPES = { 'application/javascript+module': 'ESModule', 'application/wasm': 'CompiledWasm', 'text/plain': 'Text' };

/** Runs an upload on workerd, going by nothing but its own modules and metadata. */
export function startUploaded({ metadata, modules }, { vars, web }) {
  const bound = (kind, valueOf) =>
    Object.fromEntries(metadata.bindings.filter(({ type }) => type === kind).map((one) => [one.name, valueOf(one)]));
  const queues = bound('queue', ({ queue_name }) => ({ queueName: queue_name }));
  const entryFirst = modules.toSorted((a, b) => (b.path === metadata.main_module) - (a.path === metadata.main_module));
  return new runtime.Miniflare(
    runtime.convertV4MiniflareOptions({
      cf: false,
      compatibilityDate: metadata.compatibility_date,
      compatibilityFlags: metadata.compatibility_flags,
      modules: entryFirst.map(({ path, type, bytes }) => ({
        path,
        type: TYPES[type],
        contents: TYPES[type] === 'CompiledWasm' ? bytes : new TextDecoder().decode(bytes),
      })),
      bindings: vars,
      r2Buckets: bound('r2_bucket', ({ bucket_name }) => bucket_name),
      queueProducers: queues,
      queueConsumers: Object.fromEntries(
        Object.values(queues).map(({ queueName }) => [queueName, { maxBatchTimeout: 0 }]),
      ),
      durableObjects: bound('durable_object_namespace', ({ class_name: className }) => ({
        className,
        useSQLite: metadata.exports[className].storage === 'sqlite',
      })),
      ...(web && {
        serviceBindings: {
          async WEB({ url }) {
            const response = await web(new Request(url));
            return new runtime.Response(await response.bytes(), {
              status: response.status,
              headers: [...response.headers],
            });
          },
        },
      }),
    }),
  );
}
