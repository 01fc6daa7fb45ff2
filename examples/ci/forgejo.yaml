# Save this as .forgejo/workflows/flux.yaml.
name: Flux
on:
  pull_request:
  push:
    branches: [main]
jobs:
  check:
    runs-on: docker # a label of your runner
    container:
      image: ghcr.io/OWNER/fluxgate:0.2.0-ci
    steps:
      - uses: actions/checkout@v4
      - name: Check the repository
        shell: bash
        env:
          BRANCH: ${{ github.event.pull_request.base.ref }}
          FROM: ${{ github.event.pull_request.head.repo.full_name }}
        run: |
          if [ -z "$BRANCH" ]; then exec fluxgate check --build; fi

          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then whole=--unshallow; fi
          git fetch --quiet $whole origin "$(git rev-parse HEAD)" "+refs/heads/$BRANCH:refs/remotes/origin/$BRANCH"
          if [ "$FROM" != "$GITHUB_REPOSITORY" ]; then fork=--no-logins; fi
          fluxgate diff --base "origin/$BRANCH" --fail-on warn $fork
