# A GitHub workflow for a repository with landscape.yaml, production.yaml, and a package.json that pins Groundwork.
# Copy it to .github/workflows/. docs/running.md lists the environments, secrets and variables that it needs.
name: Landscape

on:
  pull_request:
  push:
    branches: [main]
  # Certificates are renewed only when Groundwork runs.
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

env:
  INPUT: --imports landscape.yaml --overlay production.yaml

defaults:
  run:
    shell: bash

jobs:
  # This job gets no secrets and no cluster access, so it is safe to run for anyone's pull request.
  check:
    runs-on: ubuntu-24.04
    env:
      DNS_KEY_ID: not-needed-offline
      DNS_KEY: not-needed-offline
    steps:
      - &checkout
        uses: actions/checkout@v5
        with: { persist-credentials: false }
      - &node
        uses: actions/setup-node@v5
        with: { node-version: 24 }
      - &install
        name: Install Groundwork
        run: npm ci && echo "$PWD/node_modules/.bin" >>"$GITHUB_PATH"
      - run: groundwork validate $INPUT
      - run: groundwork render --offline $INPUT

  # A plan reads the cluster's Secrets, and a pull request can change these steps. Make the environment require a
  # review.
  plan:
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    needs: check
    runs-on: ubuntu-24.04
    environment: production-plan
    steps:
      - *checkout
      - *node
      - *install
      - name: Plan
        env: &secrets
          RUNTIME_KUBECONFIG: ${{ secrets.RUNTIME_KUBECONFIG }}
          DNS_KEY_ID: ${{ secrets.DNS_KEY_ID }}
          DNS_KEY: ${{ secrets.DNS_KEY }}
        run: |
          code=0
          groundwork plan $INPUT --kubeconfig <(echo "$RUNTIME_KUBECONFIG") | tee "$RUNNER_TEMP/plan" || code=$?
          sed 's/^/    /' "$RUNNER_TEMP/plan" >>"$GITHUB_STEP_SUMMARY"
          # Exit code 3 means that there are changes.
          [[ $code == 3 ]] || exit "$code"

  reconcile:
    if: github.event_name != 'pull_request'
    needs: check
    runs-on: ubuntu-24.04
    environment: production
    concurrency: { group: production, cancel-in-progress: false }
    permissions:
      contents: read
      id-token: write
    env:
      AGE_RECIPIENT: ${{ vars.AGE_RECIPIENT }}
      # Use a new name for each run, because an earlier exports file may hold keys that a later file lacks.
      STORED: ${{ vars.EXPORTS_URL }}/${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - *checkout
      - *node
      - *install
      - name: Install age
        run: sudo apt-get update -qq && sudo apt-get install -qq age
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.EXPORTS_ROLE }}
          aws-region: ${{ vars.EXPORTS_REGION }}
      # Groundwork treats a key as exported once it is written to a file, but the runner's files are lost when the job
      # ends.
      - name: Prove that the exports can be stored
        run: date | age --recipient "$AGE_RECIPIENT" | aws s3 cp - "$STORED/started.age"
      - name: Reconcile
        env: *secrets
        run: groundwork reconcile $INPUT --kubeconfig <(echo "$RUNTIME_KUBECONFIG") --exports "$RUNNER_TEMP/exports.yaml"
      # The exports hold private keys. Never print them, commit them or upload them as an artifact.
      - name: Store the exports
        if: always()
        run: |
          [[ -s $RUNNER_TEMP/exports.yaml ]] || exit 0
          age --recipient "$AGE_RECIPIENT" <"$RUNNER_TEMP/exports.yaml" | aws s3 cp - "$STORED/exports.yaml.age"
