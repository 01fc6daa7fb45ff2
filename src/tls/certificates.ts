import { randomBytes, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { generate } from 'selfsigned';

/** PEM texts, under the names that Node's TLS options use. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface CertificateSource {
  /** The certificate to serve now. Asked every second or so; it rejects while there is none, or no newer one. */
  refresh(): Promise<KeyPair>;
}

export const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];
export const DAY_MS = 86_400_000;

// Valid from a little earlier, for an API server whose clock is behind.
const CLOCK_SKEW_MS = 300_000;
const KEY = { keyType: 'ec', curve: 'P-256', algorithm: 'sha256' } as const;

async function certify(name: string, lifetimeMs: number, options: Parameters<typeof generate>[1]): Promise<KeyPair> {
  const notBeforeDate = new Date(Date.now() - CLOCK_SKEW_MS);
  const notAfterDate = new Date(Date.now() + lifetimeMs);
  const subject = [{ name: 'commonName', value: name }];
  const { cert, private: key } = await generate(subject, { ...KEY, notBeforeDate, notAfterDate, ...options });
  return { cert: `${cert.trim()}\n`, key };
}

export function createAuthority(lifetimeMs: number): Promise<KeyPair> {
  // Two authorities share a bundle during a rotation, and OpenSSL picks an issuer by name.
  const name = `fluxgate CA ${randomBytes(4).toString('hex')}`;
  return certify(name, lifetimeMs, {
    extensions: [
      { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
}

export function issueLeaf(authority: KeyPair, names: readonly string[], lifetimeMs: number): Promise<KeyPair> {
  const altNames = names.map((name) =>
    isIP(name) ? { type: 7 as const, ip: name } : { type: 2 as const, value: name },
  );
  return certify('fluxgate', lifetimeMs, {
    ca: authority,
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
}

/** Milliseconds since the epoch. */
export function expiryOf(cert: string): number {
  return Date.parse(new X509Certificate(cert).validTo);
}
