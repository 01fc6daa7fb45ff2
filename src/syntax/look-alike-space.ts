// Text copied from a web page or a chat has these, and no editor shows them.
const WHERE_YAML_NEEDS_A_SPACE = /(?:^[ -]*|:)[\u00a0\u2002-\u200b\u202f\u3000]/m;

/** The likely cause of a syntax error on the line at `offset`, if that line has a space that is none to YAML. */
export function lookAlikeSpaceAt(text: string, offset: number): string | undefined {
  const start = text.lastIndexOf('\n', offset - 1) + 1;
  const end = text.indexOf('\n', offset);
  const line = text.slice(start, end === -1 ? undefined : end);
  if (!WHERE_YAML_NEEDS_A_SPACE.test(line)) return undefined;
  return 'this line has a no-break space or another that YAML takes for text; type a plain space in its place';
}
