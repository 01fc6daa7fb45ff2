import { kindOf } from '../../flux/kinds.js';
import { formatId } from '../../model/object-id.js';
import { type Link, linksOf } from '../../rules/references/links.js';
import { valueAt } from '../../syntax/json.js';
import type { Difference } from './differences.js';

/** Those that ask something of the cluster that the old object did not ask. */
export function newLinksOf({ before, after }: Difference): Link[] {
  if (!after) return [];
  const old = new Set(before && linksOf(before).flatMap(demandsOf));
  const isJudged = ({ purpose }: Link): boolean =>
    purpose === 'object' || !after.rendering || Boolean(kindOf(after.value));
  return linksOf(after).filter((link) => isJudged(link) && demandsOf(link).some((demand) => !old.has(demand)));
}

/** The object, each part of it, and what a route or an autoscaler holds against it. */
function demandsOf(link: Link): string[] {
  const { owner, field, optional, parts } = link;
  const terms = ['hostnames', 'minReplicas', 'maxReplicas'].map((key) => valueAt(owner.value, 'spec', key));
  const isHeld = field[1] === 'parentRefs' || field[1] === 'scaleTargetRef';
  const whole = isHeld ? JSON.stringify([terms, valueAt(owner.value, ...field.slice(0, -1))]) : '';
  return [whole, ...parts.map(({ name }) => name)].map((part) => `${formatId(link)} ${optional} ${part}`);
}
