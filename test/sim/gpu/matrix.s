// RUN: %compile gfx908 %S/Inputs/matrix.c && %run products 1 64
// RUN: %compile gfx90a %S/Inputs/matrix.c && %run products 1 64
// RUN: %compile gfx942 %S/Inputs/matrix.c && %run products 1 64
// RUN: %compile gfx1100 %S/Inputs/matrix.c && %run products 1 32
// RUN: %compile gfx1201 %S/Inputs/matrix.c && %run products 1 32

// MFMA reads and writes the lanes that EXEC has off.
// RUN: %assemble gfx90a && %run ignores_exec
.include "kernel.inc"

kernel ignores_exec
  v_mov_b32 v1, 2.0
  s_mov_b64 exec, 1
  s_nop 1
  v_mfma_f32_16x16x4f32 v[4:7], v1, v1, 1.0
  s_nop 10
  expect v7, 0x41880000, 63
  s_endpgm
