// The grammar of distribution/reference, by which the kubelet reads a container's image.

const HOST = /^(?:[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*|\[[a-f\d:]+\])(?::\d+)?$/i;
const PATH_STEP = /^[a-z\d]+(?:(?:[._]|__|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[a-f\d]{64}|sha384:[a-f\d]{96}|sha512:[a-f\d]{128})$/;
const MAX_PATH = 255;

/** Undefined for a reference that can be pulled. It does not quote the text. */
export function whyNoImage(text: string): string | undefined {
  if (/\s/.test(text)) return 'it has white space in it';
  if (text.includes('://')) return 'it starts with a scheme; remove that';
  const [named = '', ...digests] = text.split('@');
  if (digests.length > 1) return 'it has two digests; remove one';
  if (digests.some((digest) => !DIGEST.test(digest))) return 'a digest must be sha256: and 64 lower-case hex digits';

  const steps = named.split('/');
  const [last = '', ...tags] = steps.pop()?.split(':') ?? [];
  if (tags.length > 1) return 'it has two tags; remove one';
  if (tags[0] === '') return 'its tag is empty';
  if (tags.some((tag) => !TAG.test(tag)))
    return 'a tag has at most 128 letters, digits, "_", "." and "-", and starts with neither of the last two';

  const [first = ''] = steps;
  const path = [...(HOST.test(first) ? steps.slice(1) : steps), last];
  if (path.join('/').length > MAX_PATH) return `its name has more than ${MAX_PATH} characters`;
  if (path.every((step) => PATH_STEP.test(step))) return undefined;
  return 'each part of its name must be lower-case letters and digits, with ".", "_" or "-" between them';
}
