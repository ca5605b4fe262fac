// What gfx11 and gfx12 add.
// RUN: %assemble gfx1100 && %run lanes 1 32 && %run dual 1 32
// RUN: %assemble gfx1201 && %run lanes 1 32 && %run dual 1 32 && %run gfx12 1 32
.include "kernel.inc"

kernel lanes
  v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]
  expect v1, 14, 9
  v_add_nc_u32_dpp v1, v0, v0 row_xmask:3
  expect v1, 35, 17
  v_mov_b32_dpp v1, v0 row_share:2
  expect v1, 18, 30
  s_mov_b32 s4, 0x01234567
  v_permlane16_b32 v1, v0, s4, 0x89abcdef
  expect v1, 30, 25
  v_permlanex16_b32 v1, v0, s4, 0x89abcdef
  expect v1, 6, 17
  v_cmpx_gt_u32 3, v0
  expect_s exec_lo, 7
  s_endpgm

kernel dual
  gives 5, 5, 0, 0, "v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1"
  expect v2, 0x11112222
  gives 0x40e00000, 2.0, 1.0, 0, "v_dual_fmamk_f32 v1, v2, 0x40400000, v3 :: v_dual_mov_b32 v4, v3"
  gives -255, 0xff, 0xff, 0, "v_dot4_i32_iu8 v1, v2, v3, v4 neg_lo:[1,0,0]"
  gives 0x40e00000, 0x40003f80, 0x40004000, 1.0, "v_dot2_f32_bf16 v1, v2, v3, v4"
  s_round_mode 1
  gives 0x3f800001, 1.0, 0x30000000, 0, "v_add_f32 v1, v2, v3"
  s_denorm_mode 12
  gives 0, 1, 1, 0, "v_add_f32 v1, v2, v3"
  s_sendmsg_rtn_b64 s[4:5], sendmsg(MSG_RTN_GET_REALTIME)
.Ltick:
  s_sendmsg_rtn_b64 s[6:7], sendmsg(MSG_RTN_GET_REALTIME)
  s_waitcnt lgkmcnt(0)
  s_cmp_eq_u32 s4, s6
  s_cbranch_scc1 .Ltick
  s_endpgm

.if .amdgcn.gfx_generation_number == 12
kernel gfx12
  gives 0x3f800000, 0x7f800001, 1.0, 0, "v_min_num_f32 v1, v2, v3"
  gives 0x7fc00000, 0x7fc00000, 1.0, 0, "v_minimum_f32 v1, v2, v3"
  gives 0x43e00000, 0x7e0000, 0, 0, "v_cvt_f32_fp8_e64 v1, v2 byte_sel:2"
  gives 0x3b000000, 1, 0, 0, "v_cvt_f32_fp8 v1, v2"
  gives 0x7fb82222, -1.0, 0x44000000, 0, "v_cvt_pk_fp8_f32 v1, v2, v3 op_sel:[0,0,1]"
  gives 0x11110140, 0x40100000, 0x37800000, 0, "v_cvt_pk_bf8_f32 v1, v2, v3"
  v_s_rcp_f32 s4, -4.0
  expect_s s4, 0xbe800000
  s_endpgm
.endif
