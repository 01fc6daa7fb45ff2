import type { Rule } from '../../review/rule.js';
import { annotationNoEffect } from './annotation-no-effect.js';
import { annotationUnknown } from './annotation-unknown.js';
import { driftIgnorePath } from './drift-ignore-path.js';
import { flux1AliasUnmatched } from './flux1-alias-unmatched.js';
import { flux1FilterSyntax } from './flux1-filter-syntax.js';
import { flux1ImageUnmapped } from './flux1-image-unmapped.js';
import { flux1PathNoString } from './flux1-path-no-string.js';
import { flux1PathSyntax } from './flux1-path-syntax.js';
import { markerUnresolvable } from './marker-unresolvable.js';
import { pathNoMatch } from './path-no-match.js';
import { pathNotScalar } from './path-not-scalar.js';
import { pathOverlap } from './path-overlap.js';
import { pathPolicy } from './path-policy.js';
import { pathSyntax } from './path-syntax.js';
import { valuesTargetPath } from './values-target-path.js';

export const pathRules: readonly Rule[] = [
  annotationNoEffect,
  annotationUnknown,
  driftIgnorePath,
  flux1AliasUnmatched,
  flux1FilterSyntax,
  flux1ImageUnmapped,
  flux1PathNoString,
  flux1PathSyntax,
  markerUnresolvable,
  pathNoMatch,
  pathNotScalar,
  pathOverlap,
  pathPolicy,
  pathSyntax,
  valuesTargetPath,
];
