name: Flux
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write # for the comment
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # brings the merge base
          persist-credentials: false
      - uses: OWNER/fluxgate@COMMIT
        with:
          base: ${{ github.base_ref && format('origin/{0}', github.base_ref) }}
          comment: true
