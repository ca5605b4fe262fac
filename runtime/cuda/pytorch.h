#pragma once

/* Adapts PyTorch to the GPU, once it is in the process. Safe in a constructor. */
void pytorch_adapt(void);
