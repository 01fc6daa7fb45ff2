import { randomBytes, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { generate } from 'selfsigned';

/** PEM texts, under the names that Node's TLS options use. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];
export const DAY_MS = 86_400_000;

// Valid from a little earlier, for an API server whose clock is behind.
const CLOCK_SKEW_MS = 300_000;
const KEY = { keyType: 'ec', curve: 'P-256', algorithm: 'sha256' } as const;

function validity(lifetimeMs: number): { notBeforeDate: Date; notAfterDate: Date } {
  return { notBeforeDate: new Date(Date.now() - CLOCK_SKEW_MS), notAfterDate: new Date(Date.now() + lifetimeMs) };
}

export async function createAuthority(lifetimeMs: number): Promise<KeyPair> {
  // Two authorities share a bundle during a rotation, and OpenSSL picks an issuer by name.
  const name = `fluxgate CA ${randomBytes(4).toString('hex')}`;
  const { cert, private: key } = await generate([{ name: 'commonName', value: name }], {
    ...KEY,
    ...validity(lifetimeMs),
    extensions: [
      { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  return { cert: `${cert.trim()}\n`, key };
}

export async function issueLeaf(authority: KeyPair, names: readonly string[], lifetimeMs: number): Promise<KeyPair> {
  const altNames = names.map((name) =>
    isIP(name) ? { type: 7 as const, ip: name } : { type: 2 as const, value: name },
  );
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'fluxgate' }], {
    ...KEY,
    ...validity(lifetimeMs),
    ca: authority,
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { cert: `${cert.trim()}\n`, key };
}

/** Milliseconds since the epoch. */
export function expiryOf(cert: string): number {
  return Date.parse(new X509Certificate(cert).validTo);
}
