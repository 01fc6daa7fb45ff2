import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import type { ClusterEntry } from './context.js';
import { pemOf, readIfPossible } from './files.js';

// Where Go looks on Linux: in the first of the files that exists, and in all the folders.
const ROOT_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const ROOT_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

let cachedRoots: string[] | undefined;

/** The certificates that may vouch for the API server. */
export function trustedBy(cluster: ClusterEntry): string[] {
  const bundle = pemOf(cluster, 'certificate-authority');
  if (!bundle) return systemRoots();
  if (cluster['insecure-skip-tls-verify']) throw new Error('insecure-skip-tls-verify is set beside a CA');
  const certificates = certificatesIn(bundle);
  if (certificates.length === 0) throw new Error('certificate-authority holds no PEM certificate');
  return certificates;
}

export function systemRoots(): string[] {
  if (cachedRoots) return cachedRoots;
  const { SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS = '' } = process.env;
  const files = SSL_CERT_FILE ? [SSL_CERT_FILE] : ROOT_FILES;
  const folders = SSL_CERT_DIR ? SSL_CERT_DIR.split(delimiter) : ROOT_FOLDERS;
  const bundle = files.map(readIfPossible).find(Boolean) ?? '';
  const found = [bundle, ...folders.flatMap(filesIn).map(readIfPossible)].flatMap(certificatesIn);
  // Windows and slim container images keep no roots in files.
  const useNodeRoots = found.length === 0 && !SSL_CERT_FILE && !SSL_CERT_DIR;
  const extra = certificatesIn(readIfPossible(NODE_EXTRA_CA_CERTS));
  cachedRoots = [...new Set([...(useNodeRoots ? rootCertificates : found), ...extra])];
  return cachedRoots;
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** One by one, since OpenSSL gives up on a bundle at its first broken entry and Go does not. */
export function certificatesIn(text: string): string[] {
  return text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
}
