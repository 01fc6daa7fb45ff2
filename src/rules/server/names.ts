// Kubernetes' grammars for names. Each function returns what a text must be, or undefined when it is that.

const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const LABEL_TEXT = /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/;
const LABEL_WORDS = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

export type Grammar = (text: string) => string | undefined;

export const dnsLabel: Grammar = (text) => {
  if (text.length <= 63 && DNS_LABEL.test(text)) return undefined;
  return 'at most 63 lower-case letters, digits and "-", with a letter or digit at each end';
};

export function subdomainOf(maxLength: number): Grammar {
  return (text) => {
    if (text.length <= maxLength && text.split('.').every((part) => DNS_LABEL.test(part))) return undefined;
    return `at most ${maxLength} lower-case letters, digits, "-" and ".", with a letter or digit at each end`;
  };
}

export const subdomain = subdomainOf(253);

export const portName: Grammar = (text) => {
  if (text.length <= 15 && DNS_LABEL.test(text) && /[a-z]/.test(text) && !text.includes('--')) return undefined;
  return 'at most 15 lower-case letters, digits and single inner "-", with at least one letter';
};

export const pathSegment: Grammar = (text) => (/[/%]|^\.\.?$/.test(text) ? 'without "/" and "%"' : undefined);

export const labelValue: Grammar = (text) => (text === '' || LABEL_TEXT.test(text) ? undefined : LABEL_WORDS);

export const labelKey: Grammar = (text) => {
  const slash = text.indexOf('/');
  const hasValidPrefix = slash < 0 || subdomain(text.slice(0, slash)) === undefined;
  if (hasValidPrefix && LABEL_TEXT.test(text.slice(slash + 1))) return undefined;
  return `${LABEL_WORDS}, after an optional "example.com/"`;
};

export const annotationKey: Grammar = (text) => labelKey(text.toLowerCase());

export const dataKey: Grammar = (text) => {
  if (/^[\w.-]{1,253}$/.test(text) && text !== '.' && !text.startsWith('..')) return undefined;
  return 'at most 253 letters, digits, "-", "_" and "."';
};
