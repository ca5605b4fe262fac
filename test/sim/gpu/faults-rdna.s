// The strictness checks of instructions that only newer GPUs have.
// DEFINE: %{fails} = 2>&1 | FileCheck %s --check-prefix
.include "kernel.inc"

.if .amdgcn.gfx_generation_number == 10
// RUN: %assemble gfx1030 && not %run denormal_mode 1 1 %{fails} DENORMAL-MODE
// DENORMAL-MODE: 0 wait states after a float atomic, but 3 are needed
kernel denormal_mode
  load_data_address
  global_atomic_fmin v0, v0, s[4:5]
  s_denorm_mode 0

.elseif .amdgcn.gfx_generation_number == 11
// RUN: %assemble gfx1100 && not %run copies %{fails} COPIES
// COPIES: every 16 lanes of v0 must hold the same data
kernel copies
  v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]

// RUN: not %run scratch %{fails} SCRATCH
// SCRATCH: write of 4 bytes at scratch address 16 is outside the work-item's 16 bytes
kernel scratch, scratch=16
  scratch_store_b32 off, v0, off offset:12
  scratch_store_b32 off, v0, off offset:16

// Stores have a counter of their own, so they do not push a load out of vmcnt.
// RUN: not %run store_counter 1 1 %{fails} STORE-COUNTER
// STORE-COUNTER: v1 is read before the wait for its load
kernel store_counter
  load_data_address
  global_load_b32 v1, v0, s[4:5]
  global_store_b32 v0, v0, s[4:5]
  s_waitcnt vmcnt(1)
  v_mov_b32 v2, v1

.else
// RUN: %assemble gfx1201 && not %run no_signal %{fails} NO-SIGNAL
// NO-SIGNAL: deadlock: every wavefront waits at a barrier that cannot open
kernel no_signal
  s_barrier_wait -1
  s_endpgm

// RUN: not %run wrong_counter %{fails} WRONG-COUNTER
// WRONG-COUNTER: s4 is read before the wait for its load
kernel wrong_counter
  s_load_b32 s4, s[0:1], 0
  s_wait_loadcnt_dscnt 0
  s_mov_b32 s5, s4
.endif
