/* usage: runtime FATBIN SCENARIO... */
#include "check.h"

#include <dlfcn.h>
#include <ptx2gcn/runtime.h>

static const ptx2gcn_dim ONE = {1, 1, 1};
static const char *path;
static ptx2gcn_module *module;
static void *word; /* on the device */

static int show(int error)
{
    printf("%d: %s\n", error, error ? ptx2gcn_error_message() : "done");
    return error;
}

static ptx2gcn_kernel *kernel(const char *name)
{
    ptx2gcn_kernel *found;
    if (!module) {
        OK(ptx2gcn_module_open_file(path, &module));
        OK(ptx2gcn_alloc(8, &word));
        OK(ptx2gcn_fill_async(word, 0, 8, NULL));
    }
    OK(ptx2gcn_module_kernel(module, name, &found));
    return found;
}

#define RUN(name, ...) ptx2gcn_launch(kernel(name), ONE, ONE, 0, NULL, (void *[]){__VA_ARGS__})

static int read_word(const void *address)
{
    int value;
    OK(ptx2gcn_copy(&value, address, sizeof value));
    return value;
}

static void open_only(void)
{
    show(ptx2gcn_module_open_file(path, &module));
}

static void devices(void)
{
    int count, current;
    ptx2gcn_device_info info;
    OK(ptx2gcn_device_count(&count));
    for (int i = 0; i < count; i++) {
        OK(ptx2gcn_device_describe(i, &info));
        OK(ptx2gcn_device_select(i));
        OK(ptx2gcn_device_current(&current));
        ptx2gcn_module_close(module);
        module = NULL;
        OK(RUN("affine", &word, &(int){0}, &(int){100 + i}));
        printf("device %d: %s, %u shared bytes, computed %d\n", current, info.processor,
               info.shared_bytes, read_word(word));
    }
    show(ptx2gcn_device_select(count));
    OK(ptx2gcn_device_select(0));
    EXPECT(RUN("affine", &word, &(int){0}, &(int){0}), PTX2GCN_ERROR_INVALID_DEVICE);
    show(RUN("say", &(int){0}));
}

static void null_pointers(void)
{
    ptx2gcn_module *none;
    ptx2gcn_kernel *found = kernel("affine");
    const int errors[] = {
        ptx2gcn_device_count(NULL),
        ptx2gcn_device_current(NULL),
        ptx2gcn_device_describe(0, NULL),
        ptx2gcn_module_open(NULL, 100, &none),
        ptx2gcn_module_open(path, 1, NULL),
        ptx2gcn_module_open_file(NULL, &none),
        ptx2gcn_module_open_file(path, NULL),
        ptx2gcn_module_kernel(NULL, "affine", &found),
        ptx2gcn_module_kernel(module, NULL, &found),
        ptx2gcn_module_kernel(module, "affine", NULL),
        ptx2gcn_module_variable(NULL, "counter", NULL, NULL),
        ptx2gcn_module_variable(module, NULL, NULL, NULL),
        ptx2gcn_stream_create(NULL),
        ptx2gcn_alloc(4, NULL),
        ptx2gcn_copy(NULL, word, 4),
        ptx2gcn_fill_async(NULL, 0, 4, NULL),
    };
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        EXPECT(100 * i + errors[i], 100 * i + PTX2GCN_ERROR_INVALID_VALUE);
}

static void damage(void)
{
    size_t size;
    char *bytes = read_file(path, &size);
    ptx2gcn_module *damaged;
    for (size_t length = 0; length < size; length += length < 256 ? 1 : 97) {
        char *part = memcpy(malloc(length + 1), bytes, length);
        EXPECT(ptx2gcn_module_open(part, length, &damaged), PTX2GCN_ERROR_INVALID_IMAGE);
        free(part);
    }
    bytes[size / 2 + 2000] ^= 1;
    show(ptx2gcn_module_open(bytes, size, &damaged));
    free(bytes);
}

/* Each module has its own, and needs nothing of the bytes that it came from. */
static void variables(void)
{
    size_t size;
    char *bytes = read_file(path, &size);
    ptx2gcn_module *second;
    ptx2gcn_kernel *missing;
    void *counter, *other_counter, *factors;
    OK(ptx2gcn_module_open(bytes, size, &second));
    memset(bytes, 0xff, size);
    free(bytes);
    OK(RUN("count", &(int){1}));
    OK(ptx2gcn_module_variable(module, "counter", &counter, NULL));
    OK(ptx2gcn_module_variable(second, "counter", &other_counter, NULL));
    OK(ptx2gcn_module_variable(module, "factors", &factors, &size));
    EXPECT(size, 16);
    EXPECT(read_word(counter), 42);
    OK(ptx2gcn_copy(factors, &(int){1000}, sizeof(int)));
    OK(RUN("count", &(int){0}));
    EXPECT(read_word(counter), 1042);
    EXPECT(read_word(other_counter), 40);
    EXPECT(ptx2gcn_module_variable(second, "count", NULL, NULL), PTX2GCN_ERROR_NOT_FOUND);
    EXPECT(ptx2gcn_module_kernel(second, "counter", &missing), PTX2GCN_ERROR_NOT_FOUND);
    ptx2gcn_module_close(second);
}

static void arguments(void)
{
    static int large[1000] = {[0] = 5, [999] = 6};
    OK(RUN("mixed", &(char){3}, &(double){40000}, &(short){-500}, &word));
    EXPECT(read_word(word), 39503);
    OK(RUN("large", large, &word));
    EXPECT(read_word(word), 11);
    OK(ptx2gcn_launch(kernel("shared"), (ptx2gcn_dim){1, 1, 1}, ONE, 63 << 10, NULL,
                      (void *[]){&word}));
    EXPECT(read_word(word), (63 << 10) + 1);
    void *measured;
    OK(ptx2gcn_launch(kernel("without_parameters"), ONE, ONE, 400, NULL, NULL));
    OK(ptx2gcn_module_variable(module, "measured", &measured, NULL));
    EXPECT(read_word(measured), 401);
}

static void huge_argument(void)
{
    static int huge[8188] = {[8187] = 77};
    OK(RUN("huge", &word, huge));
    EXPECT(read_word(word), 77);
}

static void limits(void)
{
    const ptx2gcn_kernel *affine = kernel("affine");
    void *values[] = {&word, &(int){1}, &(int){1}};
    show(ptx2gcn_launch(kernel("shared"), ONE, ONE, 64 << 10, NULL, values));
    show(ptx2gcn_launch(affine, (ptx2gcn_dim){4194305, 1, 1}, (ptx2gcn_dim){1024, 1, 1}, 0, NULL,
                        values));
    show(ptx2gcn_launch(affine, (ptx2gcn_dim){1, 70000, 1}, ONE, 0, NULL, values));
    show(ptx2gcn_launch(affine, (ptx2gcn_dim){0, 1, 1}, ONE, 0, NULL, values));
    show(ptx2gcn_launch(affine, ONE, (ptx2gcn_dim){33, 32, 1}, 0, NULL, values));
    show(ptx2gcn_launch(kernel("bounded"), ONE, (ptx2gcn_dim){65, 1, 1}, 0, NULL, NULL));
    show(ptx2gcn_launch(affine, ONE, ONE, 0, NULL, NULL));
    EXPECT(read_word(word), 0);
}

/* The depths fill CUDA's stack limit with frames of 32 bytes. */
static void stack(void)
{
    OK(RUN("recurse", &(int){32}, &word));
    EXPECT(read_word(word), 40);
    OK(ptx2gcn_device_set_limit(PTX2GCN_LIMIT_STACK, 4 << 10));
    OK(RUN("recurse", &(int){128}, &word));
    EXPECT(read_word(word), 160);
    OK(ptx2gcn_device_set_limit(PTX2GCN_LIMIT_STACK, 32 << 10));
    if (!show(RUN("recurse", &(int){1024}, &word)))
        EXPECT(read_word(word), 1280);
}

static void print(void)
{
    ptx2gcn_stream stream;
    OK(RUN("formats", &(void *){NULL}));
    puts("queued");
    OK(ptx2gcn_synchronize());
    OK(ptx2gcn_stream_create(&stream));
    OK(ptx2gcn_launch(kernel("say"), ONE, (ptx2gcn_dim){2, 1, 1}, 0, stream,
                      (void *[]){&(int){7}}));
    OK(ptx2gcn_stream_synchronize(stream));
    OK(ptx2gcn_stream_destroy(stream));
    OK(ptx2gcn_synchronize());
    EXPECT(ptx2gcn_device_set_limit(PTX2GCN_LIMIT_PRINTF, 5), PTX2GCN_ERROR_INVALID_VALUE);
}

static void print_too_much(void)
{
    OK(ptx2gcn_device_set_limit(PTX2GCN_LIMIT_PRINTF, 100));
    OK(ptx2gcn_launch(kernel("say"), ONE, (ptx2gcn_dim){1000, 1, 1}, 0, NULL,
                      (void *[]){&(int){0}}));
    OK(ptx2gcn_synchronize());
    OK(RUN("say", &(int){5000}));
    OK(ptx2gcn_synchronize());
}

static void faults(void)
{
    const ptx2gcn_dim grid = {2, 3, 1}, block = {64, 1, 1};
    for (int how = 0; how < 3; how++) {
        OK(ptx2gcn_launch(kernel("fail"), grid, block, 0, NULL, (void *[]){&how}));
        show(ptx2gcn_synchronize());
        OK(ptx2gcn_synchronize());
    }
    OK(ptx2gcn_launch(kernel("fail"), grid, block, 0, NULL, (void *[]){&(int){1}}));
    ptx2gcn_module_close(module);
    module = NULL;
    show(ptx2gcn_synchronize());
}

static void heap(void)
{
    kernel("allocate");
    OK(ptx2gcn_device_set_limit(PTX2GCN_LIMIT_HEAP, 32 << 20));
    for (int i = 0; i < 3; i++) {
        OK(RUN("allocate", &(size_t){12 << 20}, &word));
        EXPECT(read_word(word), 1);
    }
    OK(RUN("allocate", &(size_t){40 << 20}, &word));
    EXPECT(read_word(word), 0);
}

/* The program opens HIP first, and uses its own memory and stream. */
static void beside_hip(void)
{
    void *hip = NULL, *memory;
    for (char name[] = "libamdhip64.so.7"; !hip; name[sizeof name - 2]--)
        hip = dlopen(name, RTLD_NOW);
    int (*allocate)(void **, size_t) = dlsym(hip, "hipMalloc");
    int (*create_stream)(ptx2gcn_stream *) = dlsym(hip, "hipStreamCreate");
    int (*fill)(void *, int, size_t, ptx2gcn_stream) = dlsym(hip, "hipMemsetD32Async");
    int (*last_error)(void) = dlsym(hip, "hipGetLastError");
    ptx2gcn_stream stream;
    OK(allocate(&memory, 4));
    OK(create_stream(&stream));
    OK(fill(memory, 6, 1, stream));
    OK(ptx2gcn_launch(kernel("affine"), ONE, ONE, 0, stream,
                      (void *[]){&memory, &(int){7}, &(int){1}}));
    OK(ptx2gcn_stream_synchronize(stream));
    EXPECT(read_word(memory), 43);
    EXPECT(ptx2gcn_alloc(1ULL << 50, &memory), PTX2GCN_ERROR_OUT_OF_MEMORY);
    OK(last_error());
}

/* Registered before HIP is opened, so it runs after HIP's destructors. */
static void close_module(void)
{
    ptx2gcn_module_close(module);
}

int main(int argc, char **argv)
{
    static const struct scenario SCENARIOS[] = {
        {"open", open_only},
        {"devices", devices},
        {"damage", damage},
        {"variables", variables},
        {"arguments", arguments},
        {"huge-argument", huge_argument},
        {"limits", limits},
        {"stack", stack},
        {"print", print},
        {"print-too-much", print_too_much},
        {"faults", faults},
        {"heap", heap},
        {"beside-hip", beside_hip},
        {"null-pointers", null_pointers},
        {0},
    };
    EXPECT(argc > 2, 1);
    path = argv[1];
    atexit(close_module);
    return run_scenarios(SCENARIOS, argv, 2);
}
