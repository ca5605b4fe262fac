/* What lowering and matrix.c agree on. */
#pragma once

enum float_format { FORMAT_F16, FORMAT_BF16, FORMAT_TF32, FORMAT_E4M3, FORMAT_E5M2 };
