import { listOf, shape, text } from '../view.js';

/** A name of a `pathPattern`, there and where it is used. */
export const CAPTURE = /\{([A-Za-z_]\w*)\}/g;

const copy = shape({ from: text, to: text, strategy: text, exclude: listOf(text) });

export const asGenerator = shape({
  spec: shape({
    pathPattern: text,
    sources: listOf(shape({ alias: text, kind: text, name: text, namespace: text })),
    artifacts: listOf(shape({ name: text, revision: text, copy: listOf(copy) })),
  }),
}).view;
