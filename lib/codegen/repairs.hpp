/* Keeps LLVM 22's back end from miscompilations that no option turns off. */
#pragma once

#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

/* The pass that must run just before the named one, or NULL. */
llvm::Pass *repair_before(llvm::StringRef pass, const llvm::TargetMachine &machine);
/* Likewise, once instructions have been selected. */
llvm::Pass *machine_repair_before(llvm::StringRef pass);

/* Takes the place of LLVM's advice on evicting registers, if it is added first. */
llvm::Pass *quick_eviction();
