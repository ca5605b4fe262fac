#!/bin/sh
# Builds a code object and runs its kernels. See ../lit.local.cfg.
set -e
probe=$1 stem=$2 command=$3
shift 3
case $command in
assemble)
    gpu=$2
    llvm-mc -triple amdgcn-amd-amdhsa -mcpu="$gpu" -I "$(dirname "$0")" -filetype=obj -o "$stem.o" "$1"
    ;;
compile)
    gpu=$1
    shift
    clang --target=amdgcn-amd-amdhsa -mcpu="$gpu" -nogpulib -ffreestanding -O2 -ffp-contract=off \
        -fdenormal-fp-math=ieee -Xclang -fdenormal-fp-math-f32=ieee -mcode-object-version=4 -c -o "$stem.o" "$@"
    ;;
run)
    [ "$4" ] || exec >/dev/null
    exec "$probe" "$(cat "$stem.gpu")" "$stem.so" "$1" "${2:-1}" "${3:-64}" "${4:-4096}"
    ;;
esac
ld.lld -shared -o "$stem.so" "$stem.o"
echo "$gpu" >"$stem.gpu"
