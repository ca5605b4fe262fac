#!/usr/bin/env bash
# usage: check_man.sh FOLDER
# Fails if a page lacks a command or an option that --help shows.
set -euo pipefail

# usage: check PAGE < WORDS
check() {
    local word page
    page=$(sed 's/\\-/-/g' "$1")
    while read -r word; do
        [[ $page == *"$word"* ]] || { echo "$1 lacks $word" && exit 1; }
    done
}

options() {
    "$@" --help | grep -oE -- '--[a-z][a-z-]+' || true
}

commands=$(ptx2gcn --help | sed -n '/^commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | grep .)
check "$1/ptx2gcn.1" <<<"$commands"
for command in "" $commands; do
    options ptx2gcn ${command:+"$command"} | check "$1/ptx2gcn.1"
done
options ptx2gcn-sim | check "$1/ptx2gcn-sim.1"
