/** Whether one of the patterns is the whole text, where `*` stands for any characters. */
export function matchesAny(patterns: readonly string[], text: string): boolean {
  return patterns.some((pattern) =>
    pattern.includes('*') ? matchesParts(pattern.split('*'), text) : pattern === text,
  );
}

// Taking each part at its first place needs no backtracking, whatever the text.
function matchesParts([head = '', ...middle]: string[], text: string): boolean {
  const tail = middle.pop() ?? '';
  if (!text.startsWith(head) || !text.endsWith(tail)) return false;
  let position = head.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return position <= text.length - tail.length;
}
