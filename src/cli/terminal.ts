/** Writes a command's result. A reader that has seen enough, such as `head`, is not an error. */
export function print(text: string): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    process.stderr.write(`fluxgate: cannot write the output: ${error.message}\n`);
    process.exitCode = 2;
  });
  process.stdout.write(text);
}

export function wantsColour(): boolean {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== '0';
  return process.stdout.isTTY === true && TERM !== 'dumb';
}
