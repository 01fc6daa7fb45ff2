import { fieldOf } from '../../flux/view.js';
import { asImageRepository } from '../../flux/views/image-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { settled } from '../unfinished.js';
import { faultInRepositoryName, type NameFault, WRONG_CHARACTER } from './repository-name.js';

const MESSAGES: Readonly<Record<NameFault, string>> = {
  digest: 'the image must not have a digest; remove it',
  tag: 'the image must not have a tag; remove it, and choose tags in an ImagePolicy',
  character: WRONG_CHARACTER,
};

export const imageRepositoryName: ObjectRule = {
  id: 'image-repository-name',
  summary: "An ImageRepository's image has a scheme, a tag, a digest or a character that no repository has",
  severity: 'deny',
  kinds: ['ImageRepository'],
  *check(subject) {
    const { spec } = asImageRepository(subject.object);
    const image = settled(subject, spec.image);
    if (!image) return;

    const place = { field: fieldOf(spec, 'image'), evidence: image };
    const fault = faultInRepositoryName(subject, image);
    if (image.includes('://')) yield { ...place, message: 'the image must not have a scheme; start with the host' };
    else if (fault) yield { ...place, message: MESSAGES[fault] };
  },
};
