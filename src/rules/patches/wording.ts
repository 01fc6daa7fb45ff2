const MAX_QUOTED_LENGTH = 120;

/** Users' text for a message: on one line, and short. */
export function quote(text: string): string {
  const shortened = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text;
  return JSON.stringify(shortened).replace(/[\x7f-\x9f\u2028\u2029]/g, '?');
}
