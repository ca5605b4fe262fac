"""Writes kernels whose loops keep some number of tiles of sums, four registers each."""

KERNELS = [("light", 8, ""), ("middling", 32, ""), ("heavy", 48, ""), ("tuned", 48, ".maxnreg 64")]

print(".version 8.0\n.target sm_80\n.address_size 64")
for name, count, tuning in KERNELS:
    tiles = ["{" + ", ".join(f"%c{4 * n + i}" for i in range(4)) + "}" for n in range(count)]
    print(f".visible .entry {name}(.param .u64 data) {tuning} {{")
    print(f".reg .f32 %c<{4 * count}>; .reg .b32 %r; .reg .b64 %data; .reg .pred %p;")
    print("ld.param.u64 %data, [data];")
    for n, tile in enumerate(tiles):
        print(f"ld.global.v4.f32 {tile}, [%data+{16 * n}];")
    print("again: ld.global.b32 %r, [%data];")
    for n in range(48):
        sums = tiles[n % count]
        print(
            f"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {sums}, {{%r, %r}}, {{%r}}, {sums};"
        )
    print("setp.ne.u32 %p, %r, 0; @%p bra again;")
    for n, tile in enumerate(tiles):
        print(f"st.global.v4.f32 [%data+{16 * n}], {tile};")
    print("}")
