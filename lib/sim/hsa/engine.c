#include "sim/hsa/engine.h"

#include "os/lock.h"
#include "sim/settings.h"
#include "support/memory.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static struct os_lock lock;
static char *stats_path;
static pid_t owner; /* a forked child must not report its parent's counts again */
static cJSON *kernels;

__attribute__((constructor)) static void start_stats(void)
{
    const char *path = getenv(SIM_STATS_VARIABLE);
    stats_path = path ? xformat("%s", path) : NULL;
    owner = getpid();
}

static cJSON *member_object(cJSON *parent, const char *name)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(parent, name);
    return member ? member : cJSON_AddObjectToObject(parent, name);
}

static void add_number(cJSON *parent, const char *name, double amount)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(parent, name);
    if (member)
        cJSON_SetNumberHelper(member, member->valuedouble + amount);
    else
        cJSON_AddNumberToObject(parent, name, amount);
}

static void add_tree(cJSON *total, const cJSON *counts)
{
    for (const cJSON *member = counts->child; member; member = member->next) {
        if (cJSON_IsObject(member))
            add_tree(member_object(total, member->string), member);
        else
            add_number(total, member->string, member->valuedouble);
    }
}

static void count(const char *name, const struct gpu_stats *stats)
{
    os_lock(&lock);
    if (!kernels)
        kernels = cJSON_CreateObject();
    cJSON *kernel = member_object(kernels, name);
    add_number(kernel, "launches", 1);
    add_number(kernel, "wavefronts", (double)stats->wavefronts);
    for (int i = 0; i < GPU_CLASS_COUNT; i++) {
        double executed = (double)stats->instructions[i];
        add_number(kernel, "instructions", executed);
        add_number(member_object(kernel, "classes"), gpu_class_names[i], executed);
    }
    os_unlock(&lock);
}

static bool run_and_count(struct gpu *gpu, const struct gpu_dispatch *dispatch,
                          struct gpu_stats *stats, struct buffer *fault)
{
    bool finished = gpu_run(gpu, dispatch, stats, fault);
    if (stats_path)
        count(dispatch->kernel_name, stats);
    return finished;
}

/* Other processes under the same ptx2gcn-sim add to the file too. */
static bool add_to_file(FILE *file)
{
    char *text = NULL;
    size_t capacity = 0;
    bool read = flock(fileno(file), LOCK_EX) == 0 && getdelim(&text, &capacity, 0, file) > 0;
    cJSON *total = cJSON_Parse(read ? text : SIM_EMPTY_STATS);
    free(text);
    if (!total) {
        errno = EBADMSG;
        return false;
    }
    add_tree(member_object(total, "kernels"), kernels);
    text = cJSON_Print(total);
    bool written = fseek(file, 0, SEEK_SET) == 0 && fprintf(file, "%s\n", text) > 0;
    cJSON_free(text);
    cJSON_Delete(total);
    return written;
}

__attribute__((destructor)) static void save_stats(void)
{
    if (getpid() != owner)
        return;
    os_lock(&lock);
    if (kernels) {
        FILE *file = fopen(stats_path, "r+e");
        bool added = file && add_to_file(file);
        if ((file && fclose(file) != 0) || !added)
            fprintf(stderr, "ptx2gcn-sim: error: cannot add to %s: %s\n", stats_path,
                    strerror(errno));
        cJSON_Delete(kernels);
        kernels = NULL;
    }
    os_unlock(&lock);
}

__attribute__((visibility("default"))) const struct engine ptx2gcn_sim_engine = {
    .create = gpu_create,
    .run = run_and_count,
    .forget_code = gpu_forget_code,
    .save_stats = save_stats,
};
