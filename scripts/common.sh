# Sourced by the other scripts. They work in the checkout's root.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${XDG_CACHE_HOME:-$HOME/.cache}/ptx2gcn-tools
hip=${PTX2GCN_TEST_HIP:-$tools/hip}
llvm=/usr/lib/llvm-22/bin

fail() {
    printf '%s: error: %s\n' "$0" "$*" >&2
    exit 1
}
