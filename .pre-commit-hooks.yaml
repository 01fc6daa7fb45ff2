# Neither hook takes the changed files' names: rules compare objects across files.
- id: fluxgate
  name: fluxgate check
  description: Checks Flux manifests as they are written.
  language: script
  entry: hooks/fluxgate check
  args: [.]
  files: (\.(ya?ml|json)|(^|/)Kustomization)$
  pass_filenames: false

- id: fluxgate-build
  name: fluxgate check --build
  description: Builds the repository as Flux would, and checks the result. Needs kustomize and helm on PATH.
  language: script
  entry: hooks/fluxgate check --build
  # Any file may feed a generator, and a deleted one matches no pattern.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
