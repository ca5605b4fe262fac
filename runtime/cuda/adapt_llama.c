/* llama.cpp picks the tile of its flash attention by the compute capability alone, and a few tiles
 * need more than 64 KiB of shared memory. Every tile gives the same result for any number of
 * queries, so the launcher of a neighbouring one takes their place. */
#include "cuda/adapt.h"

#include "os/rebind.h"
#include "support/span.h"

#include <stdatomic.h>

#define LAUNCHER(keys, values, queries, heads)                                                     \
    "_Z37ggml_cuda_flash_attn_ext_mma_f16_caseILi" #keys "ELi" #values "ELi" #queries "ELi" #heads \
    "EEvR25ggml_backend_cuda_contextP11ggml_tensor"

/* The sizes of a head, the heads in a tile, and its queries before and after. */
#define RETILE(keys, values, heads, before, after) \
    {LAUNCHER(keys, values, before, heads), .substitute = LAUNCHER(keys, values, after, heads)}

/* Tiles of 8 columns hold twice as many keys as those of 16. */
#define WIDEN(size)                                                                         \
    RETILE(size, size, 1, 8, 16), RETILE(size, size, 2, 4, 8), RETILE(size, size, 4, 2, 4), \
        RETILE(size, size, 8, 1, 2)

void adapt_llama(void)
{
    static const struct os_binding BINDINGS[] = {
        WIDEN(128),
        WIDEN(256),
        RETILE(576, 512, 4, 16, 8),
        RETILE(576, 512, 16, 4, 2),
        RETILE(576, 512, 32, 2, 1),
    };
    static atomic_bool adapted;
    if (!adapted && os_library_loaded("libggml-cuda") && !atomic_exchange(&adapted, true))
        os_rebind("libggml-cuda", BINDINGS, COUNT_OF(BINDINGS));
}
