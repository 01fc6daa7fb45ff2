import type { ScalarTag } from 'yaml';

// Beyond YAML 1.1, Go takes `0o`, a base in capitals, and an underscore anywhere in a number.
const GO_NUMBER: ScalarTag = {
  tag: 'tag:yaml.org,2002:int',
  default: true,
  test: /^[+-]?_*0_*[xob][\da-f_+-]+$|^(?=.*_)[\d+-][\d_.e+-]*$/i,
  resolve: Number,
};

/** Options for the `yaml` package, so that it quotes each text that Kubernetes would read as something else. */
export const FOR_GO = {
  version: '1.1' as const,
  compat: [GO_NUMBER],
  lineWidth: 0,
  aliasDuplicateObjects: false,
};
