#include "sim/gpu/code.h"

#include "support/memory.h"

#include <llvm-c/Target.h>
#include <string.h>

static void start_llvm(void)
{
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
}

struct gpu *gpu_create(const struct gpu_model *model, gpu_find_range *find_range, void *context)
{
    static struct os_once once;
    os_once(&once, start_llvm);
    struct gpu *gpu = xcalloc(1, sizeof *gpu);
    gpu->model = model;
    gpu->find_range = find_range;
    gpu->context = context;
    return gpu;
}

void gpu_destroy(struct gpu *gpu)
{
    gpu_forget_code(gpu, 0, UINT64_MAX);
    for (size_t i = 0; i < COUNT_OF(gpu->disassemblers); i++)
        if (gpu->disassemblers[i])
            LLVMDisasmDispose(gpu->disassemblers[i]);
    free(gpu);
}

void gpu_forget_code(struct gpu *gpu, uint64_t base, uint64_t size)
{
    os_lock(&gpu->lock);
    for (size_t i = 0; i < CODE_BUCKETS; i++)
        for (struct block **link = &gpu->buckets[i], *block; (block = *link);)
            if (block->address - base < size) {
                *link = block->next;
                free(block);
            } else {
                link = &block->next;
            }
    os_unlock(&gpu->lock);
}

/* Takes the lock if it succeeds. */
static bool open_code(struct gpu *gpu, uint64_t address, unsigned lanes, struct code *code)
{
    struct gpu_range range;
    if (address % 4 || !gpu->find_range(gpu->context, address, &range))
        return false;
    os_lock(&gpu->lock);
    LLVMDisasmContextRef *disassembler = &gpu->disassemblers[lanes == 64];
    if (!*disassembler) {
        char *features = xformat("+wavefrontsize%u%s", lanes,
                                 gpu->model->version >= GFX11 ? ",+real-true16" : "");
        *disassembler = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", gpu->model->name, features,
                                                    NULL, 0, NULL, NULL);
        free(features);
    }
    *code = (struct code){gpu->model, *disassembler, lanes, range.base + range.size};
    return true;
}

const struct block *code_block(struct gpu *gpu, uint64_t address, unsigned lanes)
{
    struct code code;
    if (!open_code(gpu, address, lanes, &code))
        return NULL;
    struct block **link = &gpu->buckets[address / 4 % CODE_BUCKETS];
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    if (!*link)
        *link = decode_block(&code, address);
    const struct block *block = *link;
    os_unlock(&gpu->lock);
    return block;
}

size_t disassemble(const struct code *code, uint64_t address, char text[MAX_TEXT])
{
    return LLVMDisasmInstruction(code->disassembler, (uint8_t *)address, code->end - address,
                                 address, text, MAX_TEXT);
}

void code_print(struct gpu *gpu, uint64_t address, unsigned lanes, struct buffer *text)
{
    struct code code;
    char line[MAX_TEXT];
    size_t size = 0;
    if (open_code(gpu, address, lanes, &code)) {
        size = disassemble(&code, address, line);
        os_unlock(&gpu->lock);
    }
    buffer_printf(text, "%s", size ? line + strspn(line, " \t") : "no valid encoding");
}
