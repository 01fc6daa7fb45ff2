const MAX_LENGTH = 240;

/** A tool's words as one short line, without what differs from run to run: Go's addresses, and a port on loopback. */
export function oneLine(words: string): string {
  const line = words
    .replace(/\b0x[0-9a-f]{8,}\b/g, '0x…')
    .replace(/\b127\.0\.0\.1:\d+/g, '127.0.0.1')
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > MAX_LENGTH ? `${line.slice(0, MAX_LENGTH)}…` : line;
}
