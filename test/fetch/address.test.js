import { expect, test } from 'vitest';
import { checkAddress } from '../../src/fetch/address.ts';

const hosts = (list) => list.trim().split(/\s+/);

test.each(hosts('heron.example heron.example.:8443 8.8.8.8 [2606:4700::1] local.example'))('admits %s', (host) => {
  expect(checkAddress(`https://${host}/a`).pathname).toBe('/a');
});

test.each(
  hosts(`127.0.0.1 127.1 0x7f.1 2130706433 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.169.254 100.64.0.1 224.0.0.1
    [::1] [::] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [fe80::1] [fd00::1]
    localhost LOCALHOST. a.localhost printer.local db.internal wiki`),
)('refuses %s', (host) =>
  expect(() => checkAddress(`http://${host}/`)).toThrow(/not a public address.*EDAHA_ALLOW_HOSTS/),
);

test.each([
  ['file:///notes.txt', /only http/],
  ['data:text/plain,a', /only http/],
  ['heron.example/a', /not an absolute URL/],
  ['https://me:secret@heron.example/', /password/],
])('refuses %s', (url, cause) => expect(() => checkAddress(url, 'heron.example')).toThrow(cause));

test.each([
  ['http://10.0.0.1:81/', 'wiki, 10.0.0.1'],
  ['http://wiki/', 'WIKI:80'],
  ['http://wiki:81/', 'db http://wiki:81/feed.xml'],
  ['https://wiki/', 'wiki:443'],
  ['http://[::1]:81/', '::1'],
  ['http://[::1]:81/', '[::1]:81'],
])('admits %s given %j', (url, allowed) => expect(checkAddress(url, allowed).href).toBe(url));

test.each([
  ['http://wiki:81/', 'wiki:80'],
  ['http://localhost/', '127.0.0.1'],
  ['http://a.db.internal/', 'db.internal'],
  ['http://wiki/', ' , '],
  ['http://wiki:82/', 'http://wiki:81/'],
])('refuses %s given %j', (url, allowed) => expect(() => checkAddress(url, allowed)).toThrow(/not a public address/));
