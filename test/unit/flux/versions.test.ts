import { describe, expect, it } from 'vitest';
import {
  fluxDoes,
  fluxHas,
  isFluxNewerThan,
  kubernetesVersionsFor,
  NEWEST_FLUX,
} from '../../../src/flux/versions/flux.js';
import { kubernetesDoes, kubernetesHas, NEWEST_KUBERNETES } from '../../../src/flux/versions/kubernetes.js';

describe('what a version does', () => {
  it.each([
    ['2.8', 'no'],
    ['2.9', 'yes'],
    ['2.10', 'yes'],
    [undefined, 'depends'],
  ])('Flux %s fails on an undefined variable: %s', (version, answer) => {
    expect(fluxDoes('failsOnUndefinedVariable', version)).toBe(answer);
  });

  it.each([
    ['1.33', 'no'],
    ['1.34', 'yes'],
    [undefined, 'depends'],
  ])("Kubernetes %s validates a StatefulSet's templates: %s", (version, answer) => {
    expect(kubernetesDoes('validatesStatefulSetTemplates', version)).toBe(answer);
  });

  it('answers for an unknown version where all supported ones agree', () => {
    expect(kubernetesHas({ removedIn: '1.29' }, undefined)).toBe('no');
    expect(kubernetesHas({ removedIn: '1.30' }, undefined)).toBe('depends');
    expect(kubernetesHas({ since: '1.29' }, undefined)).toBe('yes');
    expect(fluxHas({}, undefined)).toBe('yes');
    expect(isFluxNewerThan(NEWEST_FLUX, undefined)).toBe('no');
  });

  it('answers for a given version that is not supported', () => {
    expect(kubernetesHas({ removedIn: '1.25' }, '1.24')).toBe('yes');
    expect(isFluxNewerThan(NEWEST_FLUX, '3.0')).toBe('yes');
  });
});

describe('the Kubernetes versions of a Flux', () => {
  it('are those that its release names', () => {
    expect(kubernetesVersionsFor('2.8')).toEqual(['1.33', '1.34', '1.35']);
  });

  it('are all supported ones for an unknown Flux', () => {
    const versions = kubernetesVersionsFor(undefined);
    expect([versions[0], versions.at(-1)]).toEqual(['1.29', NEWEST_KUBERNETES]);
  });

  it("are the newest release's for a later Flux", () => {
    expect(kubernetesVersionsFor('2.30')).toEqual(kubernetesVersionsFor(NEWEST_FLUX));
    expect(kubernetesVersionsFor(NEWEST_FLUX).at(-1)).toBe(NEWEST_KUBERNETES);
  });
});
