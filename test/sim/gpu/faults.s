// Each strictness check stops its kernel, and lets the corrected one pass.
// RUN: %assemble gfx90a
// DEFINE: %{fails} = 2>&1 | FileCheck %s --check-prefix
.include "kernel.inc"

// RUN: not %run unknown %{fails} UNKNOWN
// UNKNOWN: kernel unknown at 0x{{.*}} (entry+0x4, v_cubeid_f32 v1, v0, v0, v0), {{.*}}: unknown instruction
kernel unknown
  s_nop 0
  v_cubeid_f32 v1, v0, v0, v0

// RUN: not %run invalid %{fails} INVALID
// INVALID: no valid encoding), {{.*}}: unknown instruction
kernel invalid
  .long 0xffffffff

// RUN: not %run wild_jump %{fails} JUMP
// JUMP: jump to 0x{{.*}}, where there is no code
kernel wild_jump
  s_setpc_b64 s[10:11]

// RUN: %run store 1 64 256 > %t.out
// RUN: not %run store 1 64 255 %{fails} STORE
// STORE: write of 4 bytes at 0x{{.*}}fc is outside every allocation
kernel store
  load_data_address
  v_lshlrev_b32 v1, 2, v0
  global_store_dword v1, v0, s[4:5]
  s_endpgm

// RUN: not %run load 1 64 252 %{fails} LOAD
// LOAD: read of 4 bytes at 0x{{.*}}fc is outside every allocation
kernel load
  load_data_address
  v_lshlrev_b32 v1, 2, v0
  global_load_dword v1, v1, s[4:5]
  s_endpgm

// RUN: not %run read_only 1 1 %{fails} READ-ONLY
// READ-ONLY: write to read-only memory
kernel read_only
  global_store_dword v0, v0, s[0:1]

// RUN: not %run misaligned 1 2 %{fails} MISALIGNED
// MISALIGNED: address is not aligned to 4 bytes
kernel misaligned
  load_data_address
  global_atomic_add v0, v0, s[4:5]

// RUN: %run lds 1 64
// RUN: not %run lds 1 65 %{fails} LDS
// LDS: wavefront 1: write of 4 bytes at LDS address 256 is outside the workgroup's 256 bytes
kernel lds
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_endpgm

// RUN: not %run flat_scratch_unset %{fails} FLAT-SCRATCH
// FLAT-SCRATCH: flat_scratch is not set up
kernel flat_scratch_unset, scratch=16
  scratch_store_dword v0, v0, off
  s_endpgm

// RUN: not %run vgpr %{fails} VGPR
// VGPR: v_mov_b32_e32 v32, 0), {{.*}}: v32 is beyond the 32 registers of the kernel descriptor
kernel vgpr
  v_mov_b32 v31, 0
  v_mov_b32 v32, 0
  s_endpgm

// RUN: not %run agpr %{fails} AGPR
// AGPR: a16 is beyond the 16 registers
kernel agpr
  v_accvgpr_write_b32 a16, 0
  s_endpgm

// RUN: not %run sgpr %{fails} SGPR
// SGPR: s40 is beyond the 40 registers
kernel sgpr
  s_mov_b32 s40, 0
  s_endpgm

// RUN: not %run vector_wait 1 1 %{fails} VECTOR-WAIT
// VECTOR-WAIT: v2 is read before the wait for its load
kernel vector_wait
  load_data_address
  global_load_dword v1, v0, s[4:5]
  global_load_dword v2, v0, s[4:5]
  s_waitcnt vmcnt(1)
  v_mov_b32 v3, v1
  v_mov_b32 v3, v2

// Scalar loads return in any order.
// RUN: not %run scalar_wait %{fails} SCALAR-WAIT
// SCALAR-WAIT: s4 is read before the wait for its load
kernel scalar_wait
  s_load_dword s4, s[0:1], 0
  s_load_dword s5, s[0:1], 0
  s_waitcnt lgkmcnt(1)
  s_mov_b32 s6, s4

// RUN: not %run overwrite 1 1 %{fails} OVERWRITE
// OVERWRITE: v1 is overwritten before the wait for its load
kernel overwrite
  ds_read_b32 v1, v0
  s_waitcnt vmcnt(0)
  v_mov_b32 v1, 0

// RUN: not %run barrier 1 128 %{fails} BARRIER
// BARRIER: (entry+0x18, s_barrier), {{.*}}: barrier before the wait for an LDS write
kernel barrier
  ds_write_b8 v0, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_write_b8 v0, v0
  s_barrier
  s_endpgm

// RUN: not %run mfma_result %{fails} MFMA-RESULT
// MFMA-RESULT: v_mov_b32_e32 v2, v5), {{.*}}: 10 wait states after the MFMA that writes its registers, but 11 are needed
kernel mfma_result
  v_mfma_f32_16x16x16f16 v[4:7], v[0:1], v[0:1], 0
  v_mfma_f32_16x16x16f16 v[4:7], v[0:1], v[0:1], v[4:7]
  s_nop 10
  v_mov_b32 v2, v4
  v_mfma_f32_16x16x16f16 v[4:7], v[0:1], v[0:1], 0
  s_nop 8
  s_branch 0
  v_mov_b32 v2, v5

// RUN: not %run mfma_source %{fails} MFMA-SOURCE
// MFMA-SOURCE: 1 wait states after the write to its source, but 2 are needed
kernel mfma_source
  v_mov_b32 v1, 0
  s_nop 0
  v_mfma_f32_16x16x16f16 v[4:7], v[0:1], v[0:1], 0

// RUN: not %run dpp_source %{fails} DPP
// DPP: 0 wait states after the write to its source, but 2 are needed
kernel dpp_source
  v_mov_b32 v1, 0
  v_mov_b32_dpp v2, v1 row_mirror

// RUN: not %run dot_result %{fails} DOT
// DOT: v_mov_b32_e32 {{.*}}: 2 wait states after the write to its source, but 3 are needed
kernel dot_result
  v_dot4_i32_i8 v1, v0, v0, v1
  v_dot4_i32_i8 v1, v0, v0, v1
  s_nop 1
  v_mov_b32 v2, v1

// RUN: not %run mode %{fails} MODE
// MODE: s_getreg_b32 {{.*}}: 1 wait states after s_setreg, but 2 are needed
kernel mode
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1
  s_nop 1
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0
  s_nop 0
  s_getreg_b32 s4, hwreg(HW_REG_MODE)

// RUN: not %run spin 2 1 %{fails} SPIN
// SPIN: deadlock: every wavefront spins
kernel spin
  load_data_address
.Lspin:
  global_load_dword v1, v0, s[4:5]
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc, 0, v1
  s_sleep 1
  s_cbranch_vccnz .Lspin

// RUN: %run garbage 3 1
kernel garbage
  ds_read_b32 v2, v0
  s_waitcnt lgkmcnt(0)
  v_cmp_u_f32 vcc, v1, v1
  expect_s vcc_lo, 1
  v_cmp_u_f32 vcc, v2, v2
  expect_s vcc_lo, 1
  v_mov_b32 v1, 0
  ds_write_b32 v0, v1
  s_endpgm

// RUN: %run transcendental
// RUN: %assemble gfx942 && not %run transcendental %{fails} TRANSCENDENTAL
// TRANSCENDENTAL: v_mov_b32_e32 {{.*}}: 0 wait states after the write to its source, but 1 are needed
kernel transcendental
  v_exp_f32 v1, v0
  v_rcp_f32 v1, v1
  v_mov_b32 v2, v1
  s_endpgm
