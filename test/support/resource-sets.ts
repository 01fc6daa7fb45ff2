import { object } from './small-fleet.js';

export const OPERATOR = 'fluxcd.controlplane.io';
export const SET_FILE = 'clusters/prod/set.yaml';

export const resourceSet = (spec, name = 'teams', metadata = {}) =>
  object(`${OPERATOR}/v1`, 'ResourceSet', name, { spec }, metadata);

export const provider = (name, spec, metadata = {}) =>
  object(`${OPERATOR}/v1`, 'ResourceSetInputProvider', name, { spec }, metadata);

export const staticProvider = (name, defaultValues, metadata = {}) =>
  provider(name, { type: 'Static', defaultValues }, metadata);
