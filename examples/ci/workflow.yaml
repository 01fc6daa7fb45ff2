name: Flux
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # brings the base commit
          persist-credentials: false
      - uses: OWNER/fluxgate@COMMIT
        with:
          base: ${{ github.event.pull_request.base.sha }}
