// A descriptor cannot hold conditions, so the line that differs between GPUs is an argument.
.macro describe name, lds, scratch, denormals, vgprs, extra
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_group_segment_fixed_size \lds
    .amdhsa_private_segment_fixed_size \scratch
    .amdhsa_float_denorm_mode_32 \denormals
    .amdhsa_next_free_sgpr 32
    .amdhsa_next_free_vgpr \vgprs
    \extra
  .end_amdhsa_kernel
.endm

// Starts a kernel. s[0:1] points at the arguments, and v0 is the work-item.
.macro kernel name, lds=256, scratch=0, denormals=3, ieee=1
  .rodata
  .p2align 6
  .if .amdgcn.gfx_generation_number >= 11
    describe \name, \lds, \scratch, \denormals, 32, ".amdhsa_enable_private_segment 1"
  .elseif .amdgcn.gfx_generation_stepping == 10 || .amdgcn.gfx_generation_minor == 4
    describe \name, \lds, \scratch, \denormals, 48, ".amdhsa_accum_offset 32"
  .else
    describe \name, \lds, \scratch, \denormals, 32, ".amdhsa_ieee_mode \ieee"
  .endif
  .text
  .p2align 8
  .globl \name
  .protected \name
\name:
.endm

// These trap unless the register has the value.
.macro expect_s register, value
  s_cmp_eq_u32 \register, \value
  s_cbranch_scc1 1
  s_trap 2
.endm

.macro expect register, value, lane=0
  v_readlane_b32 s31, \register, \lane
  expect_s s31, \value
.endm

// Runs a quoted instruction that writes v1, with its sources in v2 to v4.
.macro gives value, a, b, c, instruction
  v_mov_b32 v1, 0x11112222
  v_mov_b32 v2, \a
  v_mov_b32 v3, \b
  v_mov_b32 v4, \c
  \instruction
  expect v1, \value
.endm

// Puts the address of the data in s[4:5].
.macro load_data_address
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_waitcnt lgkmcnt(0)
.endm
