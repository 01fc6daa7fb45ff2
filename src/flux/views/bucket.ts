import { shape, text } from '../view.js';

export const asBucket = shape({ spec: shape({ bucketName: text, endpoint: text, provider: text }) }).view;
