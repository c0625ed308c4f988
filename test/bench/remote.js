// Calling functions in a child process.
import { fork } from 'node:child_process';
import { once } from 'node:events';

/** In the child: offers these functions until the parent lets go. */
export function serve(functions) {
  async function answer({ id, name, args }) {
    try {
      process.send({ id, value: await functions[name](...args) });
    } catch (error) {
      process.send({ id, error: error.stack });
    }
  }
  process.on('message', (call) => void answer(call));
  process.once('disconnect', () => process.exit());
  process.send(Object.keys(functions));
}

/** In the parent: starts a file that calls `serve`, and gives its functions. */
export async function startRemote(file, { args = [], ...options } = {}) {
  const child = fork(file, args, { execArgv: [], ...options });
  const exit = once(child, 'exit');
  const unlessEnded = (promise) =>
    Promise.race([promise, exit.then(([code]) => Promise.reject(new Error(`${file} ended with code ${code}.`)))]);
  const [names] = await unlessEnded(once(child, 'message'));
  child.on('message', (reply) => child.emit(`reply ${reply.id}`, reply));

  let calls = 0;
  async function call(name, ...given) {
    const id = ++calls;
    child.send({ id, name, args: given });
    const [{ value, error }] = await unlessEnded(once(child, `reply ${id}`));
    if (error) throw new Error(error);
    return value;
  }

  return {
    ...Object.fromEntries(names.map((name) => [name, call.bind(null, name)])),
    async close() {
      if (child.connected) child.disconnect();
      await exit;
    },
  };
}
