# ruff: noqa: F821
import os

import lit.formats

config.name = "ptx2gcn"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ptx", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_bin, os.environ["PATH"]]
)
config.substitutions.append(("%build", config.build_dir))
config.substitutions.append(("%root", config.source_dir))
