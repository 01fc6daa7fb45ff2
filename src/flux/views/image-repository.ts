import { listOf, shape, text } from '../view.js';

export const asImageRepository = shape({
  spec: shape({ image: text, interval: text, exclusionList: listOf(text) }),
}).view;
