/* Runs one kernel on the interpreter, with no HIP or HSA above it:
 *
 *   gpu-probe GFX OBJECT KERNEL WORKGROUPS WORK_ITEMS BYTES
 *
 * The kernel's argument points at BYTES zeros, which go to standard output afterwards. Standard
 * error gets the instruction counts, or the fault. */
#include "os/file.h"
#include "sim/gpu/gpu.h"
#include "support/memory.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { IMAGE, ARGUMENTS, QUEUE, DATA, RANGES };
enum { IMAGE_SIZE = 1 << 24, CALL_STACK = 1024 };

static struct gpu_range ranges[RANGES];

static bool find_range(void *context, uint64_t address, struct gpu_range *range)
{
    (void)context;
    for (size_t i = 0; i < RANGES; i++)
        if (address - ranges[i].base < ranges[i].size) {
            *range = ranges[i];
            return true;
        }
    return false;
}

static void *allocate(size_t index, size_t size)
{
    static void *blocks[RANGES];
    blocks[index] = xcalloc(1, size + 512);
    ranges[index] =
        (struct gpu_range){align_up((uintptr_t)blocks[index], 256), size, index == DATA};
    return (void *)ranges[index].base;
}

/* Returns the address of the symbol, or 0. */
static uint64_t load(const uint8_t *file, const char *name)
{
    uint8_t *image = allocate(IMAGE, IMAGE_SIZE);
    const Elf64_Ehdr *header = (const void *)file;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    uint64_t found = 0;
    for (const Elf64_Shdr *section = sections; section != sections + header->e_shnum; section++) {
        if (section->sh_flags & SHF_ALLOC && section->sh_type == SHT_PROGBITS)
            memcpy(image + section->sh_addr, file + section->sh_offset, section->sh_size);
        const Elf64_Sym *symbols = (const void *)(file + section->sh_offset);
        const char *names = (const char *)file + sections[section->sh_link].sh_offset;
        for (size_t i = 0; section->sh_type == SHT_SYMTAB && i < section->sh_size / sizeof *symbols;
             i++)
            if (!strcmp(names + symbols[i].st_name, name))
                found = (uintptr_t)image + symbols[i].st_value;
    }
    return found;
}

int main(int argc, char **argv)
{
    struct span file;
    if (argc != 7 || !gpu_model_find(argv[1]) || !os_map(argv[2], &file))
        return 2;
    char *symbol = xformat("%s.kd", argv[3]);
    const uint32_t *descriptor = (const uint32_t *)load(file.data, symbol);
    free(symbol);
    if (!descriptor)
        return 2;
    const uint32_t groups = strtoul(argv[4], NULL, 0), items = strtoul(argv[5], NULL, 0);
    const size_t size = strtoul(argv[6], NULL, 0);
    void **arguments = allocate(ARGUMENTS, 512), *data = *arguments = allocate(DATA, size);
    uint32_t *queue = allocate(QUEUE, 256); /* where gfx8 finds the apertures */
    queue[16] = GPU_SHARED_APERTURE >> 32;
    queue[17] = GPU_PRIVATE_APERTURE >> 32;
    const bool has_calls = descriptor[14] & 1 << 11;
    const struct gpu_dispatch dispatch = {.kernel_name = argv[3],
                                          .descriptor = (uintptr_t)descriptor,
                                          .kernarg = (uintptr_t)arguments,
                                          .queue = (uintptr_t)queue,
                                          .grid = {groups * items, 1, 1},
                                          .workgroup = {items, 1, 1},
                                          .lds_size = descriptor[0],
                                          .scratch_size =
                                              descriptor[1] + (has_calls ? CALL_STACK : 0)};
    struct gpu *gpu = gpu_create(gpu_model_find(argv[1]), find_range, NULL);
    struct gpu_stats stats = {0};
    struct buffer fault = {0};
    const bool finished = gpu_run(gpu, &dispatch, &stats, &fault);
    if (finished) {
        fwrite(data, 1, size, stdout);
        for (size_t i = 0; i < GPU_CLASS_COUNT; i++)
            fprintf(stderr, "%s %" PRIu64 "\n", gpu_class_names[i], stats.instructions[i]);
    } else {
        fprintf(stderr, "%s\n", fault.data);
    }
    buffer_free(&fault);
    gpu_destroy(gpu);
    return !finished;
}
