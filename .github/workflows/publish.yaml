# A version tag publishes both images, the chart and the npm package, under this repository's owner.
name: Publish
on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']
permissions: {}
env:
  REGISTRY: ghcr.io
  HELM_VERSION: v4.2.0
defaults:
  run:
    shell: bash

jobs:
  # Dependencies and tests run here, where the token can write nothing.
  package:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      version: ${{ steps.names.outputs.version }}
      home: ${{ steps.names.outputs.home }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: azure/setup-helm@v4
        with:
          version: ${{ env.HELM_VERSION }}
      - name: Name the release
        id: names
        run: |
          version=$(node -p 'require("./package.json").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but package.json says $version"
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"
          # A registry takes no capitals.
          echo "home=$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}" >> "$GITHUB_OUTPUT"
      - name: Install
        run: npm ci --ignore-scripts --no-audit --no-fund
      - name: Pack the command
        # Before the tests, which compile into the same folder.
        run: npm pack --pack-destination "$RUNNER_TEMP"
      - name: Test
        run: npm test
      - name: Pack the chart
        env:
          IMAGE: ${{ steps.names.outputs.home }}/fluxgate
        run: |
          sed -i "s|^  repository: fluxgate\$|  repository: $IMAGE|" charts/fluxgate/values.yaml
          grep -qxF "  repository: $IMAGE" charts/fluxgate/values.yaml
          mkdir "$RUNNER_TEMP/chart"
          helm package charts/fluxgate --destination "$RUNNER_TEMP/chart"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            ${{ runner.temp }}/fluxgate-*.tgz
            ${{ runner.temp }}/chart
          if-no-files-found: error

  images:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        include:
          - { target: webhook, suffix: '' }
          - { target: ci, suffix: -ci }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ env.REGISTRY }}
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build and push
        uses: docker/build-push-action@v6
        with:
          context: .
          target: ${{ matrix.target }}
          platforms: linux/amd64,linux/arm64
          provenance: mode=max
          push: true
          tags: ${{ needs.package.outputs.home }}/fluxgate:${{ needs.package.outputs.version }}${{ matrix.suffix }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.version=${{ needs.package.outputs.version }}

  # Last, so that no chart names an image that is not there.
  release:
    needs: [package, images]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ needs.package.outputs.version }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: azure/setup-helm@v4
        with:
          version: ${{ env.HELM_VERSION }}
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - name: Push the chart
        env:
          CHARTS: oci://${{ needs.package.outputs.home }}/charts
        run: |
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          helm push "chart/fluxgate-$VERSION.tgz" "$CHARTS"
      - name: Release the command
        run: |
          gh release create "$GITHUB_REF_NAME" "fluxgate-$VERSION.tgz" --repo "$GITHUB_REPOSITORY" --verify-tag \
            --title "$VERSION" --notes "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md"
