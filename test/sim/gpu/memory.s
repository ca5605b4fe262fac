// Sub-word loads with and without SRAM ECC, paired LDS accesses, and atomics.
// RUN: %assemble gfx900 && %run halves && %run atomics
// RUN: %assemble gfx906 && %run halves
.include "kernel.inc"

.macro start
  load_data_address
  s_mov_b64 exec, 1
  v_mov_b32 v5, 0
.endm

kernel halves
  start
  v_mov_b32 v1, 0x12f45678
  v_mov_b32 v2, v1
  v_mov_b32 v3, v1
  global_store_short_d16_hi v5, v1, s[4:5] offset:2
  global_load_sbyte_d16 v2, v5, s[4:5] offset:2
  ds_write_b32 v5, v1
  ds_read_u16_d16_hi v3, v5
  ds_write2_b32 v5, v1, v5 offset0:3 offset1:2
  ds_read_b64 v[6:7], v5 offset:8
  s_waitcnt vmcnt(0) lgkmcnt(0)
  .if .amdgcn.gfx_generation_stepping == 6
    expect v2, 0x0000fff4
    expect v3, 0x56780000
  .else
    expect v2, 0x12f4fff4
    expect v3, 0x56785678
  .endif
  expect v6, 0
  expect v7, 0x12f45678
  s_endpgm

// The memory holds `old`, the operands are v2 and v3.
.macro leaves new, old, a, b, global, lds
  v_mov_b32 v1, \old
  v_mov_b32 v2, \a
  v_mov_b32 v3, \b
  global_store_dword v5, v1, s[4:5]
  ds_write_b32 v5, v1
  global_atomic_\global, s[4:5] glc
  ds_\lds
  global_load_dword v8, v5, s[4:5]
  ds_read_b32 v9, v5
  s_waitcnt vmcnt(0) lgkmcnt(0)
  expect v6, \old
  expect v7, \old
  expect v8, \new
  expect v9, \new
.endm

.macro both new, old, a, global, lds
  leaves \new, \old, \a, 0, "\global v6, v5, v2", "\lds v7, v5, v2"
.endm

kernel atomics
  start
  both 3, 5, 3, swap, wrxchg_rtn_b32
  both 8, 5, 3, add, add_rtn_u32
  both 2, 5, 3, sub, sub_rtn_u32
  both -3, 5, -3, smin, min_rtn_i32
  both -3, 5, -3, umax, max_rtn_u32
  both 6, 5, 3, xor, xor_rtn_b32
  both 0, 5, 5, inc, inc_rtn_u32
  both 9, 0, 9, dec, dec_rtn_u32
  leaves 7, 5, 7, 5, "cmpswap v6, v5, v[2:3]", "cmpst_rtn_b32 v7, v5, v3, v2"
  leaves 5, 5, 5, 7, "cmpswap v6, v5, v[2:3]", "cmpst_rtn_b32 v7, v5, v3, v2"
  s_endpgm
