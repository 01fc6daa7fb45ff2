import { anything, map, shape } from '../view.js';

export const asFlux1Release = shape({
  spec: shape({ chart: shape({ git: anything, repository: anything }), values: map }),
}).view;
