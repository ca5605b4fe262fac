// Integer instructions that C does not reach, and what 16-bit results do to the other half.
// RUN: %assemble gfx803 && %run common
// RUN: %assemble gfx906 && %run common && %run packed
// RUN: %assemble gfx1030 && %run common && %run packed
// RUN: not %run wrong 2>&1 | FileCheck %s
.include "kernel.inc"

kernel common
  gives 0xff0055ff, 0x88776655, 0x44338211, 0x0d0c0408, "v_perm_b32 v1, v2, v3, v4"
  gives -2, 0xe0, 4, 4, "v_bfe_i32 v1, v2, v3, v4"
  gives 0, -1, 4, 32, "v_bfe_u32 v1, v2, v3, v4"
  gives 0x66554433, 0x88776655, 0x44332211, 2, "v_alignbyte_b32 v1, v2, v3, v4"
  gives 13, 0x01050a00, 0x03020a01, 7, "v_sad_u8 v1, v2, v3, v4"
  gives -6, 0x7ffffffe, 3, 0, "v_mul_i32_i24 v1, v2, v3"
  gives 0x80007fff, 0x10000, 0xf0000000, 0, "v_cvt_pk_i16_i32 v1, v2, v3"
  gives 0x1111fe22, 0xfe0000, 0, 0, "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2"
  gives 0xfffffe00, 0xfe0000, 0, 0, "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2"
  gives 0xffff8000, 0x80000000, 0, 0, "v_mov_b32_sdwa v1, sext(v2) src0_sel:WORD_1"
  .if .amdgcn.gfx_generation_number == 8
    gives 0xffff, 0xf000, 0x2000, 0, "v_add_u16 v1, v2, v3 clamp"
    gives 7, 2, 3, 1, "v_mad_u16 v1, v2, v3, v4"
  .elseif .amdgcn.gfx_generation_number == 9
    gives 5, 2, 3, 0, "v_add_u16 v1, v2, v3"
    gives 0x11110007, 2, 3, 1, "v_mad_u16 v1, v2, v3, v4"
    gives 7, 2, 3, 1, "v_mad_legacy_u16 v1, v2, v3, v4"
  .else
    gives 0x11110005, 2, 3, 0, "v_add_nc_u16 v1, v2, v3"
  .endif
  s_movk_i32 s4, 0xfffb
  s_mulk_i32 s4, 3
  expect_s s4, -15
  s_bfe_i32 s4, s4, 0x40001
  expect_s s4, -8
  s_mov_b64 s[4:5], 0x80000000
  expect_s s5, 0
  s_mov_b32 m0, 1
  s_movrels_b32 s6, s3
  expect_s s6, 0x80000000
  s_endpgm

.if .amdgcn.gfx_generation_number > 8
kernel packed
  gives 0x00072222, 0x20000, 3, 1, "v_mad_u16 v1, v2, v3, v4 op_sel:[1,0,0,1]"
  gives 0x7fff0003, 0x70000001, 0x20000002, 0, "v_pk_add_i16 v1, v2, v3 clamp"
  gives 0x22231112, 0, 0, 0, "v_pk_add_u16 v1, v1, 1 op_sel:[1,0] op_sel_hi:[0,0]"
  gives 103, 0xff020304, 0x05fe0004, 96, "v_dot4_i32_i8 v1, v2, v3, v4"
  gives -1, -1, -1, -16, "v_dot4_u32_u8 v1, v2, v3, v4 clamp"
  gives 8, -1, -1, 0, "v_dot8_i32_i4 v1, v2, v3, v4"
  s_endpgm
.endif

// CHECK: kernel wrong at 0x{{[0-9a-f]+}} (entry+0x{{[0-9a-f]+}}, s_trap 2), workgroup (0, 0, 0), wavefront {{[01]}}: trap
kernel wrong
  gives 1, 2, 0, 0, "v_mov_b32 v1, v2"
  s_endpgm
