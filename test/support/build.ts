import { execFileSync } from 'node:child_process';
import { buildSync } from 'esbuild';

// Tests start the compiled command, so it must match the source. Types are `npm run build`'s job.
export default function build() {
  buildSync({ entryPoints: ['src/**/*.ts'], outdir: 'dist', outbase: 'src', format: 'esm', target: 'node20' });
  execFileSync('npm', ['run', '-s', 'bundle'], { stdio: 'inherit' });
}
