/* Keeps LLVM 22's back end from two miscompilations that no option turns off. */
#pragma once

#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

/* The pass must run just before "fix-irreducible". */
llvm::Pass *repairs_create(const llvm::TargetMachine &machine);
