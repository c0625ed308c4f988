import { once } from 'node:events';
import { createServer } from 'node:http';

export const answer =
  (body, type = 'text/plain', status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': type, ...headers }).end(body);

export const failWith = (status, headers) => answer('', 'text/plain', status, headers);

/** A loopback server. Each `add` makes a URL that gives those replies in turn, and then repeats the last. */
export async function startSite() {
  const routes = [];
  const server = createServer((request, response) => {
    const { replies, requests } = routes[parseInt(request.url.slice(1))];
    requests.push(request);
    (replies[requests.length - 1] ?? replies.at(-1))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    add(...replies) {
      const route = { url: `http://${host}/${routes.length}`, replies, requests: [] };
      routes.push(route);
      return route;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
