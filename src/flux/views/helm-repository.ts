import { flag, shape, text } from '../view.js';

export const asHelmRepository = shape({ spec: shape({ url: text, type: text, insecure: flag, provider: text }) }).view;
