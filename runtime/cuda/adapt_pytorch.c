/* PyTorch takes two things for granted on a CUDA device: cuDNN, and 96 KiB of shared memory for its
 * fused attention. Before each use it asks one of its exported functions, and we answer in their
 * place. Its settings would not do, since applications turn them back on. */
#include "cuda/adapt.h"

#include "os/library.h"
#include "os/lock.h"
#include "os/rebind.h"
#include "support/span.h"

#include <stdatomic.h>
#include <stdint.h>

#define CAN_USE_FLASH "_ZN3sdp23can_use_flash_attentionERKNS_10sdp_paramsEb"
#define CAN_USE_EFFICIENT "_ZN3sdp31can_use_mem_efficient_attentionERKNS_10sdp_paramsEb"

/* The start of sdp::sdp_params. An at::Tensor is one pointer. */
struct attention {
    void *query, *key, *value;
};

typedef bool can_use_fn(const struct attention *attention, bool explain);

static struct {
    struct os_once once;
    can_use_fn *can_use_flash, *can_use_efficient;
    bool (*gradients_enabled)(void), (*requires_gradient)(void *tensor);
    /* From PyTorch's stable C interface. */
    int32_t (*get_size)(void *const *tensor, int64_t dimension, int64_t *size);
    int32_t (*get_type)(void *const *tensor, int32_t *type), (*float32)(void);
} torch;

static void find_functions(void)
{
    void *library = os_library_find("libtorch_cuda.so");
    torch.can_use_flash = os_library_symbol(library, CAN_USE_FLASH);
    torch.can_use_efficient = os_library_symbol(library, CAN_USE_EFFICIENT);
    torch.gradients_enabled = os_library_symbol(library, "_ZN3c108GradMode10is_enabledEv");
    torch.requires_gradient = os_library_symbol(library, "_ZNK3c1010TensorImpl13requires_gradEv");
    torch.get_size = os_library_symbol(library, "aoti_torch_get_size");
    torch.get_type = os_library_symbol(library, "aoti_torch_get_dtype");
    torch.float32 = os_library_symbol(library, "aoti_torch_dtype_float32");
}

struct demand {
    int64_t head_size, keys;
    bool float32, backward;
};

/* Without an answer, attention is left to plain matrix products, which always work. */
static bool read_demand(const struct attention *attention, struct demand *demand)
{
    os_once(&torch.once, find_functions);
    int64_t value_size;
    int32_t type;
    if (!torch.gradients_enabled || !torch.requires_gradient || !torch.get_size ||
        !torch.get_type || !torch.float32 ||
        torch.get_size(&attention->query, -1, &demand->head_size) ||
        torch.get_size(&attention->value, -1, &value_size) ||
        torch.get_size(&attention->key, -2, &demand->keys) ||
        torch.get_type(&attention->query, &type))
        return false;
    demand->head_size = value_size > demand->head_size ? value_size : demand->head_size;
    demand->float32 = type == torch.float32();
    demand->backward = torch.gradients_enabled() && (torch.requires_gradient(attention->query) ||
                                                     torch.requires_gradient(attention->key) ||
                                                     torch.requires_gradient(attention->value));
    return true;
}

/* No backward kernel fits, nor do most of the kernels that split a long run of keys. */
static bool can_use_flash(const struct attention *attention, bool explain)
{
    struct demand demand;
    return read_demand(attention, &demand) && !demand.backward &&
           (demand.head_size <= 32 || (demand.head_size <= 128 && demand.keys <= 128)) &&
           torch.can_use_flash(attention, explain);
}

/* PyTorch picks among these kernels by what fits, but has none for wide heads in f32. */
static bool can_use_efficient(const struct attention *attention, bool explain)
{
    struct demand demand;
    return read_demand(attention, &demand) && (demand.head_size <= 64 || !demand.float32) &&
           torch.can_use_efficient(attention, explain);
}

static bool never(void)
{
    return false;
}

void adapt_pytorch(void)
{
    static const struct os_binding BINDINGS[] = {
        {"_ZNK2at7Context16userEnabledCuDNNEv", .function = never},
        {"_ZNK2at7Context19userEnabledCuDNNSDPEv", .function = never},
        {CAN_USE_FLASH, .function = can_use_flash},
        {CAN_USE_EFFICIENT, .function = can_use_efficient},
    };
    static atomic_bool adapted;
    if (!adapted && os_library_loaded("libtorch_cuda.so") && !atomic_exchange(&adapted, true))
        os_rebind("libtorch", BINDINGS, COUNT_OF(BINDINGS));
}
