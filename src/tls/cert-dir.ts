import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import {
  type CertificateSource,
  createAuthority,
  DAY_MS,
  issueLeaf,
  type KeyPair,
  LOOPBACK_NAMES,
} from './certificates.js';

// Nothing renews these, and the authority's key is thrown away.
const LOCAL_LIFETIME_MS = 3650 * DAY_MS;

/** Makes a certificate for loopback when the folder has none. It never overwrites a file. */
async function ensureCertDir(dir: string): Promise<void> {
  const present = ['tls.crt', 'tls.key', 'ca.crt'].filter((name) => existsSync(join(dir, name)));
  if (present.includes('tls.crt') && present.includes('tls.key')) return;
  const advice = 'it needs tls.crt and tls.key, or none to have new ones made';
  if (present.length > 0) throw new Error(`${dir} holds only ${present.join(' and ')}; ${advice}`);
  const authority = await createAuthority(LOCAL_LIFETIME_MS);
  const leaf = await issueLeaf(authority, LOOPBACK_NAMES, LOCAL_LIFETIME_MS);
  await mkdir(dir, { recursive: true });
  await writeFile(join(dir, 'tls.key'), leaf.key, { mode: 0o600, flag: 'wx' });
  await writeFile(join(dir, 'tls.crt'), leaf.cert, { flag: 'wx' });
  await writeFile(join(dir, 'ca.crt'), authority.cert, { flag: 'wx' });
}

async function readCertDir(dir: string): Promise<KeyPair> {
  const cert = await readFile(join(dir, 'tls.crt'), 'utf8');
  const key = await readFile(join(dir, 'tls.key'), 'utf8');
  try {
    if (!cert.trim() || !key.trim()) throw new Error('a file is empty');
    createSecureContext({ cert, key });
  } catch (error) {
    const reason = (error as Error).message;
    throw new Error(`tls.crt and tls.key in ${dir} are not a certificate and its key: ${reason}`, { cause: error });
  }
  return { cert, key };
}

/** Mounted files, read again at every refresh: a Secret volume swaps a symlink, which a file watch would miss. */
export async function certDirSource(dir: string): Promise<CertificateSource> {
  await ensureCertDir(dir);
  await readCertDir(dir);
  return { refresh: () => readCertDir(dir) };
}
