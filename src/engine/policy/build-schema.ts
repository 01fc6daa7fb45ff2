import { posix } from 'node:path';
import * as z from 'zod';
import { fluxVersionIn, kubeVersionIn } from '../../flux/version-names.js';
import { FAIL_ON, SOURCE_ID } from '../../model/settings.js';

function staysBelow(written: string): boolean {
  return !posix.isAbsolute(written) && posix.normalize(written).split('/')[0] !== '..';
}

const path = z.string().min(1).refine(staysBelow, 'write a path that starts at this file and stays in the work tree');

function version(read: (written: string) => string | undefined, example: string): z.ZodType<string | number> {
  const error = `write a version such as '${example}'`;
  return z.union([z.string(), z.number()], { error }).refine((written) => read(String(written)) !== undefined, error);
}

const sourceId = z.string().regex(SOURCE_ID, 'write KIND/NAMESPACE/NAME, such as GitRepository/flux-system/apps');

export const buildSchema = z.strictObject({
  root: path.nullish().describe("The folder that Flux's paths start at."),
  entries: z.array(path).nullish().describe("The clusters' folders, as given to `flux bootstrap --path`."),
  kubeVersion: version(kubeVersionIn, '1.34').nullish().describe("The clusters' Kubernetes, such as '1.34'."),
  fluxVersion: version(fluxVersionIn, '2.8').nullish().describe("The clusters' Flux, such as '2.8'."),
  with: z.array(path).nullish().describe('Files with objects that exist outside Git.'),
  sources: z.record(sourceId, path).nullish().describe('Local folders for other sources, by KIND/NAMESPACE/NAME.'),
  exclude: z.array(z.string().min(1)).nullish().describe('Paths to leave out, each as a line of .gitignore.'),
  failOn: z
    .enum(FAIL_ON, { error: 'write deny, warn or unchecked' })
    .nullish()
    .describe('The least that gives exit 1.'),
});

export type BuildSettings = z.infer<typeof buildSchema>;
