#!/usr/bin/env bash
# usage: unwritable-store.sh COMMAND...
set -eu
program=("$@")

# usage: attempt TITLE MOUNT_OPTIONS GPU [RUN_OPTION]
attempt() {
    echo "$1"
    mount -o "remount,$2" "$PTX2GCN_STORE"
    ptx2gcn-sim --gpu "$3" -- ptx2gcn run "${@:4}" -- "${program[@]}"
}

mount -t tmpfs store "$PTX2GCN_STORE"
attempt "empty and read-only" ro gfx1100
for size in 4 8 12 16 24; do
    rm -rf "${PTX2GCN_STORE:?}"/*
    attempt "full after $size KiB" "rw,size=${size}k" gfx1100
    ptx2gcn store verify
    [[ -z $(find "$PTX2GCN_STORE" -name '.*' -type f) ]]
done
attempt "room for everything" size=1m gfx1100
attempt "a hit in a read-only store" ro gfx1100 --no-compile
attempt "a miss in a read-only store" ro gfx1030
attempt "the same without compiling" ro gfx1030 --no-compile && exit 1
ptx2gcn store verify
