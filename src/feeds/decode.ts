import sniffEncoding from 'html-encoding-sniffer';
import { Fault } from '../errors.ts';

/** By the byte order mark, else the header's charset, else the document's own declaration, else as UTF-8. */
export function decode(bytes: Uint8Array, contentType: string, syntax: 'xml' | 'html'): string {
  const encoding = sniffEncoding(bytes, {
    xml: syntax === 'xml',
    transportLayerEncodingLabel: /charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType)?.[1],
    defaultEncoding: 'UTF-8',
  });
  try {
    return new TextDecoder(encoding).decode(bytes);
  } catch {
    throw new Fault('the document is in a character encoding that cannot be read');
  }
}
