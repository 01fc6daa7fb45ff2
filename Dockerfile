FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
RUN npm ci --ignore-scripts
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY docs/rules docs/rules
ENV NODE_ENV=production
# On a large machine Node 24 would take 128 MiB for short-lived objects alone.
ENV NODE_OPTIONS=--max-semi-space-size=8
# By number, so that the kubelet can check runAsNonRoot.
USER 1000:1000
EXPOSE 9443 8081
# No shell in between: SIGTERM must reach Node.
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve", "--cert-dir=/etc/fluxgate/tls"]
