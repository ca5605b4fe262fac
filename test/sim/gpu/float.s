// Float results that depend on MODE, on modifiers or on the hardware's own rules.
// RUN: %assemble gfx906 && %run rounding && %run denormals && %run nans && %run special
// RUN: %assemble gfx1030 && %run rounding && %run denormals && %run nans && %run special
.include "kernel.inc"

.macro set_mode first, value
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, \first, 2), \value
.endm

kernel rounding
  gives 0x3f800000, 1.0, 0x30000000, 0, "v_add_f32 v1, v2, v3"
  set_mode 0, 1
  gives 0x3f800001, 1.0, 0x30000000, 0, "v_add_f32 v1, v2, v3"
  gives 0x4b800001, 0x01000001, 0, 0, "v_cvt_f32_u32 v1, v2"
  gives 0x40000000, 0x40200000, 0, 0, "v_rndne_f32 v1, v2"
  gives 0x3c00, 0x3f800001, 0, 0, "v_cvt_f16_f32_sdwa v1, v2 dst_sel:WORD_0 dst_unused:UNUSED_PAD"
  set_mode 0, 2
  gives 0x80000000, 1.0, 1.0, 0, "v_sub_f32 v1, v2, v3"
  gives 0x3f7fffff, 0xb0000000, 1.0, 1.0, "v_fma_f32 v1, v2, v3, v4"
  gives 0, 0, 0, 0, "v_cvt_f32_u32 v1, v2"
  gives 0, 0, 0, 0, "v_cvt_f32_ubyte3 v1, v2"
  gives 0x4f7fffff, -1, 0, 0, "v_cvt_f32_u32 v1, v2"
  set_mode 0, 3
  gives 0x7f7fffff, 0x7f000000, 4.0, 0, "v_mul_f32 v1, v2, v3"
  set_mode 2, 1
  gives 0x3c01, 0x3f800001, 0, 0, "v_cvt_f16_f32_sdwa v1, v2 dst_sel:WORD_0 dst_unused:UNUSED_PAD"
  gives 0x3c013c01, 0x00010001, 0x00010001, 0x3c003c00, "v_pk_fma_f16 v1, v2, v3, v4"
  set_mode 2, 0
  // 1.5 (1 + 2^-10) - 2^-24 lies just below a tie, but on it once rounded to f32.
  gives 0x11113e01, 0x3e00, 0x3c01, 0x8001, "v_fma_f16 v1, v2, v3, v4"
  s_endpgm

kernel denormals, denormals=0, ieee=0
  gives 0, 0x400000, 4.0, 0, "v_mul_f32 v1, v2, v3"
  gives 0x80000000, 0x800000, -0.5, 0, "v_mul_f32 v1, v2, v3"
  gives 0x400000, 0x400000, 0, 0, "v_mov_b32 v1, v2"
  gives 0x41400000, 1.0, 2.0, 0, "v_add_f32 v1, v2, v3 mul:4"
  gives 0x3f800000, 1.0, 2.0, 0, "v_add_f32 v1, v2, v3 clamp div:2"
  gives 0x3f800000, 0x7f800001, 1.0, 0, "v_min_f32 v1, v2, v3"
  set_mode 4, 3
  gives 0x1000000, 0x400000, 4.0, 0, "v_mul_f32 v1, v2, v3"
  gives 0x7f800000, 0x400000, 0, 0, "v_rcp_f32 v1, v2"
  gives 0, 0xc3000000, 0, 0, "v_exp_f32 v1, v2"
  set_mode 6, 0
  gives 0, 1, 0, 0, "v_cvt_f32_f16 v1, v2"
  s_endpgm

kernel nans
  gives 0x3f800000, 0x7fc00000, 1.0, 0, "v_min_f32 v1, v2, v3"
  gives 0x7fc00001, 1.0, 0x7f800001, 0, "v_max_f32 v1, v2, v3"
  gives 0x80000000, 0, 0x80000000, 0, "v_min_f32 v1, v2, v3"
  gives 0x3f800000, 2.0, 0x7fc00000, 1.0, "v_med3_f32 v1, v2, v3, v4"
  gives 0, 0x7fc00000, 0, 0, "v_add_f32 v1, v2, v3 clamp"
  gives 0, 0x7fc00000, 0, 0, "v_cvt_i32_f32 v1, v2"
  gives 0x7fffffff, 0x7f800000, 0, 0, "v_cvt_i32_f32 v1, v2"
  gives 0, -1.0, 0, 0, "v_cvt_u32_f32 v1, v2"
  gives 0, 0x7f800000, 0, 0, "v_mul_legacy_f32 v1, v2, v3"
  s_endpgm

kernel special
  gives 0x3f800000, 0x3e800000, 0, 0, "v_sin_f32 v1, v2"
  gives 0xbf800000, 0x40200000, 0, 0, "v_cos_f32 v1, v2"
  gives 0x40400000, 0x41000000, 0, 0, "v_log_f32 v1, v2"
  gives 0x3f000000, 4.0, 0, 0, "v_rsq_f32 v1, v2"
  gives 0x3f7fffff, 0xb0000000, 0, 0, "v_fract_f32 v1, v2"
  gives 0x3f400000, 0x41400000, 0, 0, "v_frexp_mant_f32 v1, v2"
  gives 4, 0x41400000, 0, 0, "v_frexp_exp_i32_f32 v1, v2"
  gives 0xfbff3c00, 0x3f801fff, 0xff000000, 0, "v_cvt_pkrtz_f16_f32 v1, v2, v3"
  gives 0x3e22f983, 0, 0, 0, "v_mov_b32 v1, 0.15915494"
  gives 0xc0a00000, 0x42000000, 2.0, 0x3c00, "v_fma_mix_f32 v1, -v2, v3, v4 op_sel:[1,0,0] op_sel_hi:[1,0,1]"
  gives 0x45002222, 2.0, 2.0, 0, "v_fma_mixhi_f16 v1, v2, v3, 1.0 op_sel_hi:[0,0,1]"
  gives 0xc0400000, 0x40003c00, 0x42004000, 1.0, "v_dot2_f32_f16 v1, v2, v3, v4 neg_hi:[1,0,0]"
  v_sqrt_f64 v[2:3], 2.0
  expect v2, 0x60000000
  expect v3, 0x3ff6a09e
  v_trig_preop_f64 v[2:3], 1.0, 0
  expect v2, 0x6dc9c882
  expect v3, 0x3fe45f30
  v_trig_preop_f64 v[2:3], 1.0, 1
  expect v3, 0x3c94a7f0
  v_mul_f64 v[2:3], 0.15915494309189532, 1.0
  expect v2, 0x6dc9c882
  s_endpgm
