import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** For one test: another port that leads to a local server, and whose connections can be dropped. */
export async function relayTo(url) {
  const sockets = new Set();
  let isDown = false;
  const server = createServer((near) => {
    if (isDown) return near.destroy();
    const far = connect(new URL(url).port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  function drop() {
    isDown = true;
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => void (drop(), server.close()));
  return { url: `http://127.0.0.1:${server.address().port}`, drop, mend: () => (isDown = false) };
}
