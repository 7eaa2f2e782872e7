# Any images will do that have Node 20.19 or newer on their PATH. The first also needs a shell and npm.
ARG BUILD_IMAGE=docker.io/library/node:26-slim
ARG RUNTIME_IMAGE=gcr.io/distroless/nodejs26-debian13:nonroot

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The platform picks the user, so the bundle must be readable by all, whatever the builder's umask.
RUN node scripts/build.js && chmod 0555 dist/groundwork.cjs

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="Groundwork" \
      org.opencontainers.image.description="A one-shot deployer for the Gardener control plane" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /source/dist/groundwork.cjs /groundwork.cjs
# Distroless keeps Node outside its PATH.
ENV PATH=/nodejs/bin:${PATH}
# Its working directory is a home that only one user may enter.
WORKDIR /
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["node", "/groundwork.cjs"]
CMD []
