#include "core/services.h"

#include "core/print.h"
#include "format/interface.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_ASSERT_TEXT = 4096 };

static void *pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

void services_open(struct service_host *host, struct gpu *gpu)
{
    *host = (struct service_host){
        .gpu = gpu,
        .pending = NO_STREAM,
        .limits = {[PTX2GCN_LIMIT_STACK] = 1 << 10,
                   [PTX2GCN_LIMIT_PRINTF] = 1 << 20,
                   [PTX2GCN_LIMIT_HEAP] = 8 << 20},
    };
}

void services_close(struct service_host *host)
{
    hip.Free(pointer(host->initial.print_buffer));
    hip.Free(pointer(host->initial.heap));
    hip.Free(host->on_device);
}

int services_set_limit(struct service_host *host, enum ptx2gcn_limit limit, size_t bytes)
{
    if ((unsigned)limit >= LIMIT_COUNT ||
        bytes > (limit == PTX2GCN_LIMIT_HEAP ? SIZE_MAX / 2 : INT32_MAX))
        return error_set(PTX2GCN_ERROR_INVALID_VALUE, "no such limit, or too large a value");
    os_lock(&host->lock);
    bool fixed = bytes != host->limits[limit] &&
                 ((limit == PTX2GCN_LIMIT_PRINTF && host->initial.print_buffer) ||
                  (limit == PTX2GCN_LIMIT_HEAP && host->initial.heap));
    if (!fixed)
        host->limits[limit] = bytes;
    os_unlock(&host->lock);
    return fixed ? error_set(PTX2GCN_ERROR_INVALID_VALUE,
                             "the limit cannot change after a kernel has used it")
                 : 0;
}

/* Writes only these fields, since running kernels may be changing the others. */
#define RESET_FIELDS(host, first, last)                                      \
    gpu_copy((host)->gpu, &(host)->on_device->first, &(host)->initial.first, \
             offsetof(struct services, last) + sizeof(host)->initial.last -  \
                 offsetof(struct services, first))

static int create(struct service_host *host)
{
    void *memory;
    TRY(HIP(Malloc, &memory, sizeof(struct services)));
    int error = gpu_copy(host->gpu, memory, &host->initial, sizeof host->initial);
    if (error)
        hip.Free(memory);
    else
        host->on_device = memory;
    return error;
}

int services_address(struct service_host *host, uint64_t *address)
{
    os_lock(&host->lock);
    int error = host->on_device ? 0 : create(host);
    *address = (uintptr_t)host->on_device;
    os_unlock(&host->lock);
    return error;
}

static int create_print_buffer(struct service_host *host)
{
    void *memory;
    size_t size = align_up(host->limits[PTX2GCN_LIMIT_PRINTF] + 1, 4096);
    TRY(gpu_check_current(host->gpu));
    TRY(HIP(Malloc, &memory, size));
    host->initial.print_buffer = (uintptr_t)memory;
    host->initial.print_size = size;
    return RESET_FIELDS(host, print_buffer, print_used);
}

static int create_heap(struct service_host *host)
{
    void *memory;
    size_t size = align_up(host->limits[PTX2GCN_LIMIT_HEAP] | 1, 4096);
    TRY(gpu_check_current(host->gpu));
    TRY(HIP(Malloc, &memory, size));
    host->initial.heap = (uintptr_t)memory;
    host->initial.heap_size = size;
    TRY(gpu_clear(host->gpu, memory, size));
    return RESET_FIELDS(host, heap, heap_size);
}

int services_provide(struct service_host *host, unsigned needs)
{
    if (needs & NEED_PRINTF && !host->initial.print_buffer)
        TRY(create_print_buffer(host));
    if (needs & NEED_HEAP && !host->initial.heap)
        TRY(create_heap(host));
    return 0;
}

static int print(struct service_host *host, uint32_t used)
{
    size_t size = used < host->initial.print_size ? used : host->initial.print_size;
    uint8_t *records = xcalloc(size, 1);
    struct buffer text = {0};
    int error = gpu_copy(host->gpu, records, pointer(host->initial.print_buffer), size);
    if (!error)
        print_records((struct span){records, size}, &text);
    if (text.size) {
        fwrite(text.data, 1, text.size, stdout);
        fflush(stdout);
    }
    if (used > size)
        fprintf(stderr,
                "ptx2gcn: warning: kernels printed %u bytes of records into a buffer of %zu, and "
                "the last lines are lost; raise the printf limit or synchronise more often\n",
                used, size);
    buffer_free(&text);
    free(records);
    return error ? error : RESET_FIELDS(host, print_used, print_used);
}

/* HIP refuses a copy that runs past the end of an allocation, and we do not know where that is. */
static void read_string(struct service_host *host, uint64_t address, char *text)
{
    size_t length = 0;
    for (size_t step = 64; address && step && length + step < LONGEST_ASSERT_TEXT;) {
        if (gpu_copy(host->gpu, text + length, pointer(address + length), step))
            step /= 2;
        else if (memchr(text + length, 0, step))
            return;
        else
            length += step;
    }
    text[length] = 0;
}

static int report(struct service_host *host, const struct fault *fault)
{
    if (fault->kind != FAULT_ASSERT)
        return error_set(PTX2GCN_ERROR_TRAP, "a kernel executed trap");

    char file[LONGEST_ASSERT_TEXT], function[LONGEST_ASSERT_TEXT], message[LONGEST_ASSERT_TEXT];
    read_string(host, fault->file, file);
    read_string(host, fault->function, function);
    read_string(host, fault->message, message);
    char *line =
        xformat("%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.", file,
                fault->line, function, fault->block[0], fault->block[1], fault->block[2],
                fault->thread[0], fault->thread[1], fault->thread[2], message);
    fprintf(stderr, "%s\n", line);
    error_set(PTX2GCN_ERROR_ASSERT, "%s", line);
    free(line);
    return PTX2GCN_ERROR_ASSERT;
}

/* The launches that this thread has taken over, if any, are over. */
static bool others_pending(const struct service_host *host, bool collector)
{
    return host->pending != NO_STREAM || host->collectors > collector;
}

static int collect_locked(struct service_host *host, bool collector)
{
    struct services now;
    bool running = others_pending(host, collector);
    TRY(gpu_copy(host->gpu, &now, host->on_device, sizeof now));
    /* A kernel in another stream may be half way through a record. The lock keeps new ones out. */
    if ((now.fault.kind || now.print_used) && (running || others_pending(host, collector))) {
        TRY(HIP(DeviceSynchronize));
        TRY(gpu_copy(host->gpu, &now, host->on_device, sizeof now));
    }
    if (now.print_used)
        TRY(print(host, now.print_used));
    if (!now.fault.kind)
        return 0;
    TRY(RESET_FIELDS(host, fault, fault));
    return report(host, &now.fault);
}

static int collect(struct service_host *host, bool collector)
{
    int error = 0;
    if (collector || others_pending(host, false)) {
        os_lock(&host->lock);
        error = collect_locked(host, collector);
        os_unlock(&host->lock);
    }
    int kept = host->kept_error ? atomic_exchange(&host->kept_error, 0) : 0;
    return kept ? error_set(kept, "a kernel of a module that is now closed has failed") : error;
}

int services_collect(struct service_host *host)
{
    return collect(host, false);
}

/* A launch is noted after it is queued, so a wait that starts after this covers all that it took.
 */
static bool take_pending(struct service_host *host, ptx2gcn_stream stream)
{
    ptx2gcn_stream seen = host->pending;
    if (seen == NO_STREAM || (stream != seen && stream != EVERY_STREAM))
        return false;
    host->collectors++;
    atomic_compare_exchange_strong(&host->pending, &seen, NO_STREAM);
    return true;
}

int services_synchronize(struct service_host *host, ptx2gcn_stream stream)
{
    bool collector = take_pending(host, stream);
    int error = stream == EVERY_STREAM ? HIP(DeviceSynchronize) : HIP(StreamSynchronize, stream);
    if (!error)
        error = collect(host, collector);
    else if (collector)
        host->pending = EVERY_STREAM;
    host->collectors -= collector;
    return error;
}

void services_flush(struct service_host *host)
{
    int error = services_synchronize(host, EVERY_STREAM);
    if (error)
        host->kept_error = error;
}
