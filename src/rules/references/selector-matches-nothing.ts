import { describeObject } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import { inNamespace } from './broken-links.js';
import { inventoryOf } from './inventory.js';
import { maySelectUnseen, type Selection, selectionsOf } from './selections.js';
import { gatewayTermOf, type Labelled, type Term, unmatchedIn } from './selectors.js';

export const selectorMatchesNothing: BuildRule = {
  id: 'selector-matches-nothing',
  summary: 'The selector of a Service, a disruption budget or a monitor matches nothing',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    for (const selection of selectionsOf(build)) {
      if (selection.selected.length > 0 || maySelectUnseen(selection, build)) continue;
      const { owner, selector } = selection;
      const gateway = gatewayTermOf(selector);
      if (gateway) {
        const names = new Set(
          inventoryOf(build)
            .ofKind('Gateway')
            .map(({ name }) => `"${name}"`),
        );
        const cause = `no Gateway is named "${gateway.values.join('" or "')}"`;
        const message = `${cause}, so ${selector.effect}; write one of ${[...names].sort().join(', ')}`;
        yield { object: owner, field: gateway.field, message, evidence: gateway.values.join() };
        continue;
      }
      const closest = closestIn(selection);
      const [term] = closest ? unmatchedIn(selector, closest) : selector.terms;
      if (!term) continue;
      const labels = selector.terms
        .map(({ key, values }) => (values.length > 0 ? `${key}=${values.join('|')}` : key))
        .join(',');
      const cause = `no ${selector.kind}${inNamespace(selector.namespaces.join('" or "'))} has the labels ${labels}`;
      const usual = selector.kind === 'Grafana' ? 'set allowCrossNamespaceImport' : 'correct the selector';
      const advice = closest ? adviceOn(closest, term) : `${usual}, or remove this object`;
      const message = `${cause}, so ${selector.effect}; ${advice}`;
      yield {
        object: owner,
        field: term.field,
        message,
        evidence: `${selector.namespaces.join()} ${labels}`,
      };
    }
  },
};

/** The one with most of the values: under any key, or within a longer value. */
function closestIn({ selector, candidates }: Selection): Labelled | undefined {
  const scoreOf = ({ labels }: Labelled): number => {
    const same = selector.terms.filter(({ values }) => [...labels.values()].some((held) => values.includes(held)));
    const similar = selector.terms.filter(({ key, values }) =>
      values.some((value) => labels.get(key)?.includes(value)),
    );
    return same.length + similar.length;
  };
  const [best] = candidates.toSorted((one, other) => scoreOf(other) - scoreOf(one));
  return best && (scoreOf(best) > 0 || candidates.length === 1) ? best : undefined;
}

function adviceOn({ labels, maker }: Labelled, { key, values }: Term): string {
  const instead =
    [...labels].find(([other]) => other === key) ?? [...labels].find(([, other]) => values.includes(other));
  return `${describeObject(maker)} has ${instead ? instead.join('=') : `no label ${key}`}`;
}
