import type { KeyPair } from './certificates.js';

export interface CertificateSource {
  /** The certificate to serve now. Asked every second or so; it rejects while there is none, or no newer one. */
  refresh(): Promise<KeyPair>;
}
