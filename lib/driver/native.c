#include "driver/native.h"

#include "os/library.h"
#include "os/process.h"
#include "os/worker.h"

#include <stdio.h>

static void describe_hip(struct native *native)
{
    static const char *const names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        void *hip = os_library_find(names[i]);
        void *function = hip ? os_library_symbol(hip, "hipRuntimeGetVersion") : NULL;
        if (!function)
            continue;
        snprintf(native->hip_path, sizeof native->hip_path, "%s", os_library_path(function));
        ((int (*)(int *))function)(&native->hip_version);
        return;
    }
}

static void answer(os_handle channel)
{
    struct native native = {0};
    int count = 0, error = ptx2gcn_device_count(&count);
    for (int i = 0; !error && i < count && i < NATIVE_MAX_GPUS; i++)
        native.gpu_count += !(error = ptx2gcn_device_describe(i, &native.gpus[i]));
    if (!native.gpu_count)
        snprintf(native.problem, sizeof native.problem, "%s",
                 error ? ptx2gcn_error_message() : "HIP lists no GPU");
    describe_hip(&native);
    os_send(channel, &native, sizeof native);
}

void native_probe(struct native *native)
{
    struct os_worker worker;
    struct buffer words = {0};
    bool answered = false;
    if (os_worker_start(&worker, answer)) {
        answered = os_read(worker.channel, native, sizeof *native);
        os_worker_stop(&worker, &words);
    } else {
        buffer_printf(&words, "%s", os_error());
    }
    if (!answered) {
        *native = (struct native){0};
        snprintf(native->problem, sizeof native->problem, "HIP failed to start: %s", words.data);
    }
    buffer_free(&words);
}

bool native_targets(struct target_list *list, struct diag *diag)
{
    struct native native;
    native_probe(&native);
    bool found = false;
    for (int i = 0; i < native.gpu_count; i++) {
        const struct target *target = target_find(native.gpus[i].processor);
        if (target)
            target_list_add(list, target);
        found |= target != NULL;
    }
    if (!found)
        diag_error(diag, "ptx2gcn",
                   "-t native finds no supported GPU: %s; name a target, as in -t gfx1100, or see "
                   "`ptx2gcn doctor`",
                   native.gpu_count ? native.gpus[0].processor : native.problem);
    return found;
}
