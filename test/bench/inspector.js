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

  return {
    send,
    async startProfile() {
      await send('Profiler.enable');
      await send('Profiler.setSamplingInterval', { interval: SAMPLING_MICROSECONDS });
      await send('Profiler.start');
    },
    stopProfile: async () => (await send('Profiler.stop')).profile,
    close: () => socket.close(),
  };
}
