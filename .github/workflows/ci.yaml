name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # The oldest release that Groundwork supports, and the one in its image.
        node: ["20.19", "26"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      # The test bed installs Kubernetes and etcd with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      # The test node runs as an unprivileged user, and its pods reach Services across a bridge.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 && sudo modprobe br_netfilter
      # As root, because the test beds make namespaces and .ci/run installs packages.
      - run: sudo --preserve-env=CI --set-home env "PATH=$RUNNER_TEMP/bin:$PATH" .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag groundwork .
      - name: Run it as an arbitrary user on a read-only root
        run: >-
          docker run --rm --read-only --network none --user 12345:12345
          --volume "$PWD/examples/hosted-cluster-config-operator:/input:ro"
          groundwork validate --imports /input/imports.yaml --component-descriptor /input/component-descriptor.yaml
