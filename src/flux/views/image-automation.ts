import { shape, text } from '../view.js';
import { reference } from './common.js';
import { gitRef } from './git-repository.js';

export const asImageAutomation = shape({
  spec: shape({
    sourceRef: reference,
    git: shape({
      commit: shape({ messageTemplate: text }),
      checkout: shape({ ref: gitRef }),
      push: shape({ branch: text, refspec: text }),
    }),
  }),
}).view;
