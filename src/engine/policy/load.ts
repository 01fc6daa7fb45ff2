import { readFile } from 'node:fs/promises';
import type { Policy } from '../../model/policy.js';
import { decodeText, readFailure } from '../../syntax/text.js';
import { defaultPolicy } from './default.js';
import type { ParsedPolicy } from './parse.js';

/** Throws an Error that gives the line and the reason of each mistake in the file. */
export async function loadPolicy(file: string | undefined): Promise<Policy> {
  return file === undefined ? defaultPolicy : policyFrom(await readPolicyText(file), file);
}

export async function readPolicyText(file: string): Promise<string> {
  try {
    return decodeText(await readFile(file));
  } catch (error) {
    throw new Error(`cannot read the policy file ${file}: ${readFailure(error)}`, { cause: error });
  }
}

export async function policyFrom(text: string, file: string): Promise<Policy> {
  return (await policyFileFrom(text, file)).policy;
}

export async function policyFileFrom(text: string, file: string): Promise<ParsedPolicy> {
  // zod takes longer to load than `check` takes for a file, so only a policy file pays for it.
  const { parsePolicyFile } = await import('./parse.js');
  return parsePolicyFile(text, file);
}
