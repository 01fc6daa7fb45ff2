import { createPrivateKey, X509Certificate } from 'node:crypto';
import { nameOf } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import { type JsonObject, stringAt } from '../syntax/json.js';
import type { KeyPair } from './certificates.js';

/** The content of the CA Secret. All of its certificates are trusted. */
export interface Authorities {
  /** Signs the leaves. */
  readonly current: KeyPair;
  /** Takes over once the API server has had time to trust it. */
  readonly next?: KeyPair;
  /** Certificates that a replica's leaf may still be from. */
  readonly previous?: string;
}

export function bundleOf({ current, next, previous }: Authorities): string {
  return [current.cert, next?.cert, previous].join('');
}

export function encodeAuthorities({ current, next, previous }: Authorities): JsonObject {
  const files = {
    'ca.crt': current.cert,
    'ca.key': current.key,
    'next.crt': next?.cert,
    'next.key': next?.key,
    'previous.crt': previous,
  };
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, text && Buffer.from(text).toString('base64')]),
  );
}

/** Undefined for an empty Secret. Throws on one that holds something else, which must not be overwritten. */
export function decodeAuthorities(secret: JsonObject | undefined): Authorities | undefined {
  const { data = {} } = asObject(secret);
  if (Object.keys(data).length === 0) return undefined;
  const file = (name: string): string => Buffer.from(stringAt(data, name) ?? '', 'base64').toString();
  const pair = (stem: string): KeyPair => {
    const cert = file(`${stem}.crt`);
    const key = file(`${stem}.key`);
    if (isKeyOf(cert, key)) return { cert, key };
    const name = nameOf(secret);
    throw new Error(
      `${stem}.crt and ${stem}.key in the Secret ${name} are not a CA and its key; delete the Secret to get a new CA`,
    );
  };
  return {
    current: pair('ca'),
    next: file('next.crt') ? pair('next') : undefined,
    previous: file('previous.crt') || undefined,
  };
}

function isKeyOf(cert: string, key: string): boolean {
  try {
    const certificate = new X509Certificate(cert);
    return certificate.ca && certificate.checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}
