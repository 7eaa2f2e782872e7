#!/usr/bin/env bash
# Installs or updates a Gardener control plane, and writes three files for later steps to a folder: exports.json (which
# holds private keys), identity and ca.crt.
# Choose a folder that git ignores, or one outside your repository. Groundwork refuses any other folder.
#
# usage: install.sh IMPORTS COMPONENT_DESCRIPTOR OUTPUT_FOLDER
# It needs groundwork and jq on the PATH. It makes up to ATTEMPTS attempts (default 3), each limited to TIMEOUT (default
# 15m).
set -euo pipefail

if [[ $# -ne 3 ]]; then
  echo "usage: ${0##*/} IMPORTS COMPONENT_DESCRIPTOR OUTPUT_FOLDER" >&2
  exit 2
fi
export IMPORTS_PATH=$1 COMPONENT_DESCRIPTOR_PATH=$2
output=$3
attempts=${ATTEMPTS:-3}

stop() {
  echo "$2" >&2
  exit "$1"
}

# Check this first. Otherwise the script would fail after a successful installation.
command -v jq >/dev/null || stop 1 "This script needs jq."

code=0
groundwork plan || code=$?
case $code in
  0) echo "Nothing to change." ;;
  3) echo "Applying these changes." ;;
  2) stop 2 "Correct the input and run again. Nothing was written." ;;
  *) stop "$code" "The plan failed. Nothing was written." ;;
esac

umask 077
mkdir -p -- "$output"

# Run reconcile even if there is nothing to change, because only reconcile writes the exports.
for ((attempt = 1; ; attempt++)); do
  code=0
  groundwork reconcile --exports "$output/exports.json" --timeout "${TIMEOUT:-15m}" || code=$?
  case $code in
    0) break ;;
    4)
      ((attempt < attempts)) || stop 4 "Still not ready after $attempts attempts."
      echo "Not ready yet; attempt $((attempt + 1)) goes on from here." >&2
      ;;
    *) stop "$code" "The installation failed. Remove the cause above and run again." ;;
  esac
done

read_exports() { jq --raw-output "$1" <"$output/exports.json"; }
read_exports .gardenerIdentity >"$output/identity"
read_exports .gardenerAPIServerCA.crt >"$output/ca.crt"
read_exports '"Gardener \(.gardenerIdentity) is ready."'
read_exports '.pending[] | "Left for a later run: \(.)"'
