/* Applications that assume what only NVIDIA's GPUs have. Each function acts once its application is
 * in the process, and is safe in a constructor. */
#pragma once

void adapt_pytorch(void);
void adapt_llama(void);
