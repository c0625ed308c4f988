// The Worker's heap and CPU profile, from workerd's inspector.
import { once } from 'node:events';
import { readBindings } from '../../src/local/bindings.ts';

const SAMPLING_MICROSECONDS = 1000;

export async function inspect(miniflare) {
  const socket = new WebSocket(new URL(`/core:user:${readBindings().name}`, await miniflare.getInspectorURL()));
  await once(socket, 'open');
  const waiting = new Map();
  socket.addEventListener('message', ({ data }) => {
    const reply = JSON.parse(data);
    waiting.get(reply.id)?.(reply);
  });

  async function send(method, params) {
    const id = waiting.size + 1;
    socket.send(JSON.stringify({ id, method, params }));
    const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async function heapMb() {
    const { usedSize, embedderHeapUsedSize, backingStorageSize } = await send('Runtime.getHeapUsage');
    return (usedSize + embedderHeapUsedSize + backingStorageSize) / 2 ** 20;
  }

  return {
    heapMb,
    /** A snapshot collects the garbage first. workerd never answers `HeapProfiler.collectGarbage`. */
    async liveHeapMb() {
      await send('HeapProfiler.enable');
      await send('HeapProfiler.takeHeapSnapshot');
      await send('HeapProfiler.disable');
      return heapMb();
    },
    async startProfile() {
      await send('Profiler.enable');
      await send('Profiler.setSamplingInterval', { interval: SAMPLING_MICROSECONDS });
      await send('Profiler.start');
    },
    stopProfile: async () => (await send('Profiler.stop')).profile,
    close: () => socket.close(),
  };
}
