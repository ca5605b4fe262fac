add_library(ptx2gcn_lower STATIC address.c approximate.c atomic.c barrier.c bits.c bounds.c call.c compare.c
  constants.c convert.c fences.c float.c flow.c function.c hazards.c helpers.c influence.c inline.c inputs.c integer.c ir.c
  matrix.c matrix_flow.c matrix_lanes.c matrix_memory.c matrix_native.c matrix_pair.c
  matrix_placeholder.c matrix_plan.c matrix_portable.c
  memory.c mirror.c mode.c narrow.c operand.c optimise.c reroll.c schedule.c segments.c spaces.c special.c stack.c texture.c unit.c video.c waits.c warp.c)
target_include_directories(ptx2gcn_lower SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(ptx2gcn_lower PUBLIC ptx2gcn_ptx LLVMCore PRIVATE ptx2gcn_device LLVMBitReader LLVMLinker LLVMPasses)
