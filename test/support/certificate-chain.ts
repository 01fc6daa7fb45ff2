import { generate } from 'selfsigned';

/** A key pair with this common name, signed by `ca` or by itself. */
export async function certificateFor(name, ca, extensions) {
  const options = { keyType: 'ec', curve: 'P-256', algorithm: 'sha256', notBeforeDate: new Date(Date.now() - 60_000) };
  const pair = await generate([{ name: 'commonName', value: name }], { ...options, ca, extensions });
  return { cert: `${pair.cert.trim()}\n`, key: pair.private };
}

/** Unlike fluxgate's own authorities, this one may sign another. */
export const authorityFor = (name, ca?) =>
  certificateFor(name, ca, [
    { name: 'basicConstraints', cA: true, critical: true },
    { name: 'keyUsage', keyCertSign: true, critical: true },
  ]);

export const clientCertificateFor = (user, ca) => certificateFor(user, ca, [{ name: 'extKeyUsage', clientAuth: true }]);
