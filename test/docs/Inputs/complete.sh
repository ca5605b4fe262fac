#!/usr/bin/env bash
# usage: complete.sh SCRIPT WORD...
# Prints what a tab after `ptx2gcn WORD...` offers.
# shellcheck source=/dev/null
source "$1"
COMP_WORDS=(ptx2gcn "${@:2}")
COMP_CWORD=$(($# - 1))
_ptx2gcn ptx2gcn "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}"
