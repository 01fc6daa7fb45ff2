import { createHash } from 'node:crypto';
import { PLACEHOLDER } from '../../model/build.js';
import type { Decoy } from '../../model/variation.js';
import { isObject, type Json, type JsonObject } from '../../syntax/json.js';

// What takes the place of a Secret's data. Two values never share a decoy, so that a change of one still shows.

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
// It has no factor in common with 26 or 10, so data that passes through several Secrets does not come back.
const SHIFT = 7;

/** An empty text has nothing to hide. Neither has one that is unknown. */
export function decoyText(text: string, decoy: Decoy): string {
  if (text === '' || text === PLACEHOLDER) return text;
  if (decoy === 'absent') return '';
  return decoy === 'similar' ? text.split('\n').map(similarLine).join('\n') : unlikeText(text);
}

/** A map of values with the same keys. Most charts render far less with their switches turned, so `similar` keeps those. */
export function decoyValues(values: JsonObject, decoy: Decoy): JsonObject {
  const change = (value: Json | undefined): Json => {
    if (Array.isArray(value)) return value.map(change);
    if (isObject(value)) return decoyValues(value, decoy);
    if (typeof value === 'string') return decoyText(value, decoy);
    if (typeof value === 'number')
      return decoy === 'similar' ? similarNumber(value) : digestOf(`${value}`).readUInt32BE();
    if (typeof value === 'boolean') return decoy === 'similar' ? value : !value;
    return null;
  };
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value)]));
}

/** It differs in length, at both ends, and in each letter and digit. */
function similarLine(line: string): string {
  if (line === '') return line;
  if (/^\d+$/.test(line)) return similarDigits(line);
  const shifted = line.replace(/[a-zA-Z\d]|[^\0-\x7f]/gu, shift);
  const start = /^[\p{L}\d]/u.test(line) ? '' : 'q';
  return `${start}${shifted}${line.endsWith('q') ? 'z' : 'q'}`;
}

/** Still a whole number, and never an octal one. */
function similarDigits(digits: string): string {
  return (digits.startsWith('1') ? '2' : '1') + digits.replace(/\d/g, shift);
}

function similarNumber(value: number): number {
  const similar = Number(
    `${value}`.replace(/^(-?)(\d+)/, (_, sign: string, whole: string) => sign + similarDigits(whole)),
  );
  return Number.isInteger(value) ? similar : similar + 0.125;
}

function shift(character: string): string {
  const alphabet = [LOWER, UPPER, DIGITS].find((one) => one.includes(character));
  if (!alphabet) return `u${character.codePointAt(0)}`;
  return alphabet.charAt((alphabet.indexOf(character) + SHIFT) % alphabet.length);
}

/**
 * It has each class of character, in case a template keeps only one, and YAML reads it as a plain text. Its length is
 * far from the real one, since an encoding rounds lengths, and each end is of another class than the real one.
 */
function unlikeText(text: string): string {
  const hex = digestOf(text).toString('hex');
  const isShort = text.length < 30;
  const start = /^[a-z]/i.test(text) ? '4Z' : 'Z4';
  const end = /[a-z]$/i.test(text) ? 'K4' : '4K';
  return `${start}${hex.slice(0, 5)}-x.${hex.slice(5, isShort ? 40 : 10)}_${end}`;
}

function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
