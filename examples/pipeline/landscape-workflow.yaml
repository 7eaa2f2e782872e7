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
      BACKUP_KEY_ID: not-needed-offline
      BACKUP_KEY: not-needed-offline
      SEED_BACKUP_KEY_ID: not-needed-offline
      SEED_BACKUP_KEY: not-needed-offline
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
    permissions:
      contents: read
      pull-requests: write
    steps:
      - *checkout
      - *node
      - *install
      - name: Plan
        env: &secrets
          RUNTIME_KUBECONFIG: ${{ secrets.RUNTIME_KUBECONFIG }}
          DNS_KEY_ID: ${{ secrets.DNS_KEY_ID }}
          DNS_KEY: ${{ secrets.DNS_KEY }}
          BACKUP_KEY_ID: ${{ secrets.BACKUP_KEY_ID }}
          BACKUP_KEY: ${{ secrets.BACKUP_KEY }}
          SEED_BACKUP_KEY_ID: ${{ secrets.SEED_BACKUP_KEY_ID }}
          SEED_BACKUP_KEY: ${{ secrets.SEED_BACKUP_KEY }}
        run: |
          code=0
          groundwork plan $INPUT --kubeconfig <(echo "$RUNTIME_KUBECONFIG") --output markdown >"$RUNNER_TEMP/plan.md" || code=$?
          cat "$RUNNER_TEMP/plan.md" >>"$GITHUB_STEP_SUMMARY"
          # Exit code 3 means that there are changes.
          [[ $code == 3 ]] || exit "$code"
      # A failed plan is posted too, so that the comment of an earlier commit does not stay.
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          [[ -s $RUNNER_TEMP/plan.md ]] || echo "## Groundwork: the plan did not run" >"$RUNNER_TEMP/plan.md"
          printf '\nThis plan is for commit %s.\n' "$COMMIT" >>"$RUNNER_TEMP/plan.md"
          gh pr comment "$PULL_REQUEST" --edit-last --create-if-none --body-file "$RUNNER_TEMP/plan.md"

  reconcile:
    if: github.event_name != 'pull_request'
    needs: check
    runs-on: ubuntu-24.04
    environment: production
    concurrency: { group: production, cancel-in-progress: false }
    steps:
      - *checkout
      - *node
      - *install
      # The keys need no step here. With sealing.recipients and a remote backup store, as in production.yaml, the run
      # puts a sealed copy of them into that store before it uses them.
      - name: Reconcile
        env: *secrets
        run: groundwork reconcile $INPUT --kubeconfig <(echo "$RUNTIME_KUBECONFIG")
