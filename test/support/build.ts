import { execFileSync } from 'node:child_process';

// Tests start the compiled command, so it must match the source. Types are `npm run build`'s job.
export default function build() {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], { stdio: 'inherit' });
  execFileSync('npm', ['run', '-s', 'bundle'], { stdio: 'inherit' });
}
