add_library(ptx2gcn_lower STATIC
  address.c approximate.c atomic.c barrier.c bits.c call.c compare.c convert.c divide.c float.c
  function.c
  helpers.c integer.c ir.c memory.c mode.c narrow.c operand.c plan.c schedule.c special.c
  stack.c texture.c unit.c video.c warp.c
  analysis/constants.c analysis/flow.c analysis/influence.c analysis/inline.c analysis/mirror.c
  analysis/segments.c analysis/sharing.c analysis/spaces.c analysis/waits.c
  matrix/bounds.c matrix/exact.c matrix/flow.c matrix/lanes.c matrix/layouts.c matrix/matrix.c
  matrix/memory.c matrix/natives.c matrix/outline.c matrix/pair.c matrix/placeholder.c matrix/plan.c
  matrix/portable.c matrix/restore.c matrix/runs.c matrix/units.c
  passes/fences.c passes/hazards.c passes/inputs.c passes/layout.c passes/optimise.c
  passes/outline.c passes/pieces.c passes/pressure.c passes/repeats.c passes/reroll.c
  passes/selection.c passes/stretch.c)
target_include_directories(ptx2gcn_lower SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(ptx2gcn_lower PUBLIC ptx2gcn_ptx LLVMCore PRIVATE ptx2gcn_device LLVMBitReader LLVMLinker LLVMPasses)
