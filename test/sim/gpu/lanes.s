// Data that moves between the lanes of a wave64 wavefront.
// RUN: %assemble gfx803 && %run dpp && %run through_lds
// RUN: %assemble gfx90a && %run dpp && %run through_lds && %run indexed
.include "kernel.inc"

.macro moves lane, value, control
  v_mov_b32 v1, 99
  v_mov_b32_dpp v1, v0 \control
  expect v1, \value, \lane
.endm

kernel dpp
  moves 5, 6, "quad_perm:[3,2,1,0]"
  moves 17, 19, "row_shl:2"
  moves 17, 99, "row_shr:2"
  moves 17, 0, "row_shr:2 bound_ctrl:1"
  moves 17, 31, "row_ror:2"
  moves 16, 15, "wave_shr:1"
  moves 63, 0, "wave_rol:1"
  moves 18, 29, "row_mirror"
  moves 18, 21, "row_half_mirror"
  moves 50, 47, "row_bcast:15 row_mask:0xa"
  moves 34, 99, "row_bcast:15 row_mask:0xa"
  moves 50, 31, "row_bcast:31"
  moves 5, 99, "row_mirror bank_mask:0xd"
  s_mov_b64 exec, 2
  moves 1, 99, "row_shr:1"
  s_endpgm

kernel through_lds
  v_lshlrev_b32 v1, 2, v0
  ds_bpermute_b32 v2, v1, v0 offset:132
  ds_permute_b32 v3, v1, v0 offset:4
  ds_swizzle_b32 v4, v0 offset:swizzle(SWAP,4)
  ds_swizzle_b32 v5, v0 offset:swizzle(QUAD_PERM,2,2,0,1)
  v_mbcnt_lo_u32_b32 v6, -1, 0
  v_mbcnt_hi_u32_b32 v6, 5, v6
  s_mov_b64 exec, 1
  ds_bpermute_b32 v1, v1, v1 offset:4
  s_waitcnt lgkmcnt(0)
  expect v1, 0
  expect v2, 9, 40
  expect v3, 63
  expect v4, 45, 41
  expect v5, 42, 41
  expect v6, 34, 40
  s_endpgm

.if .amdgcn.gfx_generation_number == 9
kernel indexed
  v_mov_b32 v3, 7
  s_set_gpr_idx_on 2, gpr_idx(SRC0,DST)
  v_mov_b32 v4, v1
  s_set_gpr_idx_off
  v_accvgpr_write_b32 a3, v6
  v_accvgpr_read_b32 v1, a3
  expect v1, 7
  v_mov_b32 v2, 1
  v_pk_mov_b32 v[2:3], v[2:3], v[2:3] op_sel:[1,0]
  expect v2, 7
  expect v3, 1
  s_endpgm
.endif
