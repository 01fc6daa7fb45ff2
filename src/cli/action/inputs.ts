import { FAIL_ON } from '../../model/settings.js';

/** The inputs of action.yml, which hands each over in a variable. */
export interface Inputs {
  readonly entries: readonly string[];
  readonly exclude: readonly string[];
  readonly policy: string | undefined;
  readonly base: string | undefined;
  readonly failOn: string | undefined;
  readonly offline: boolean;
  readonly comment: boolean;
  readonly token: string;
}

/** Throws for a value that an input cannot have. */
export function readInputs(env: NodeJS.ProcessEnv): Inputs {
  const text = (name: string): string => env[`INPUT_${name.toUpperCase().replace('-', '_')}`]?.trim() ?? '';
  const lines = (name: string): string[] =>
    text(name)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  const choice = (name: string, choices: readonly string[]): string | undefined => {
    if (text(name) === '' || choices.includes(text(name))) return text(name) || undefined;
    throw new Error(`the input "${name}" must be one of ${choices.join(', ')}`);
  };
  const flag = (name: string): boolean => choice(name, ['true', 'false']) === 'true';
  return {
    entries: lines('entries'),
    exclude: lines('exclude'),
    policy: text('policy') || undefined,
    base: text('base') || undefined,
    failOn: choice('fail-on', FAIL_ON),
    offline: flag('offline'),
    comment: flag('comment'),
    token: text('token'),
  };
}
