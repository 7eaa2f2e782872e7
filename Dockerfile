# Any images will do that have Node 20.19 or newer on their PATH. The first also needs a shell and npm.
ARG BUILD_IMAGE=docker.io/library/node:26-slim
ARG RUNTIME_IMAGE=gcr.io/distroless/nodejs26-debian13:nonroot
# Any image will do that has a static Helm at /usr/local/bin/helm. The default is the stage below.
ARG HELM_IMAGE=helm-release

FROM ${BUILD_IMAGE} AS helm-release
ARG TARGETARCH
ARG HELM_SHA256_amd64=97dbeb971be4ac4b27e3839976d9564c0fb35c6f3b1da89dd1e292d236af4096
ARG HELM_SHA256_arm64=1f8de130dfbd04de64978e7b852a7a547be1404956a366608276d2520b678670
ADD https://get.helm.sh/helm-v4.2.0-linux-${TARGETARCH}.tar.gz /helm.tar.gz
RUN echo "$(printenv "HELM_SHA256_${TARGETARCH}")  /helm.tar.gz" | sha256sum --check --strict \
 && tar -xzf /helm.tar.gz -C /usr/local/bin --strip-components=1 --no-same-owner "linux-${TARGETARCH}/helm"

FROM ${HELM_IMAGE} AS helm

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
COPY --from=helm /usr/local/bin/helm /usr/local/bin/helm
COPY --from=build /source/dist/groundwork.cjs /groundwork.cjs
# Distroless keeps Node outside its PATH.
ENV PATH=/nodejs/bin:/usr/local/bin:${PATH}
# Its working directory is a home that only one user may enter.
WORKDIR /
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["node", "/groundwork.cjs"]
CMD []
