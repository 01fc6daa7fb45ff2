# Two images: the webhook's, which is the default, and `--target ci`, for `check --build` in a pipeline.
ARG BUILD_IMAGE=node:24-slim
# For `ci` it must be Debian's or Ubuntu's.
ARG BASE_IMAGE=node:24-slim
ARG FLUX_IMAGE=ghcr.io/fluxcd/flux-cli:v2.8.8

# Nothing that is kept from here is native code, so one build serves every platform.
FROM --platform=$BUILDPLATFORM $BUILD_IMAGE AS build
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY src src
RUN npm run build \
    && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
    && rm -r src tsconfig.json package-lock.json
COPY LICENSE ./
COPY docs/rules docs/rules

# The makers' release archives: Helm has no image, and kustomize's is for amd64 alone.
FROM --platform=$BUILDPLATFORM $BUILD_IMAGE AS tools
ARG TARGETARCH
ARG HELM_VERSION=4.2.0
ARG HELM_RELEASES=https://get.helm.sh
# Each lists the sums that are accepted: amd64's, then arm64's.
ARG HELM_SHA256="97dbeb971be4ac4b27e3839976d9564c0fb35c6f3b1da89dd1e292d236af4096 1f8de130dfbd04de64978e7b852a7a547be1404956a366608276d2520b678670"
ARG KUSTOMIZE_VERSION=5.8.1
ARG KUSTOMIZE_RELEASES=https://github.com/kubernetes-sigs/kustomize/releases/download
ARG KUSTOMIZE_SHA256="029a7f0f4e1932c52a0476cf02a0fd855c0bb85694b82c338fc648dcb53a819d 0953ea3e476f66d6ddfcd911d750f5167b9365aa9491b2326398e289fef2c142"
ADD ${HELM_RELEASES}/helm-v${HELM_VERSION}-linux-${TARGETARCH}.tar.gz /helm.tgz
ADD ${KUSTOMIZE_RELEASES}/kustomize/v${KUSTOMIZE_VERSION}/kustomize_v${KUSTOMIZE_VERSION}_linux_${TARGETARCH}.tar.gz /kustomize.tgz
WORKDIR /tools
RUN verify() { \
      sum=$(sha256sum "$1" | cut -c -64); \
      echo "$2" | grep -qw "$sum" || { echo "$1 has the SHA-256 $sum, which is not in $3" >&2; exit 1; }; \
    } \
    && verify /helm.tgz "$HELM_SHA256" HELM_SHA256 \
    && verify /kustomize.tgz "$KUSTOMIZE_SHA256" KUSTOMIZE_SHA256 \
    && tar -xzf /helm.tgz --no-same-owner --strip-components=1 "linux-$TARGETARCH/helm" \
    && tar -xzf /kustomize.tgz --no-same-owner kustomize

# It carries the schemas of Flux's kinds.
FROM $FLUX_IMAGE AS flux

# It runs as root, because runners write the checkout from inside the job's container.
FROM $BASE_IMAGE AS ci
# The checkout often belongs to another user, and git would refuse to read it.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*'
COPY --from=tools /tools /usr/local/bin
COPY --from=flux /usr/local/bin/flux /usr/local/bin/
COPY --from=build /app /app
RUN chmod +x /app/dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/fluxgate
# A runner may choose a user who has no home.
ENV XDG_CACHE_HOME=/tmp/cache
# The base image has one, and a runner brings its own script.
ENTRYPOINT []
CMD ["bash"]

FROM $BASE_IMAGE AS webhook
WORKDIR /app
COPY --from=build /app /app
ENV NODE_ENV=production
# On a large machine Node 24 would take 128 MiB for short-lived objects alone.
ENV NODE_OPTIONS=--max-semi-space-size=8
# By number, so that the kubelet can check runAsNonRoot.
USER 1000:1000
EXPOSE 9443 8081
# No shell in between: SIGTERM must reach Node.
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve", "--cert-dir=/etc/fluxgate/tls"]
