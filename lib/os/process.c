#include "os/process.h"

#include "support/memory.h"

#include <errno.h>
#include <sched.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

unsigned os_processor_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT(&allowed);
}

void os_set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

int os_become(char *const *argv)
{
    execvp(argv[0], argv);
    return errno == ENOENT ? 127 : 126;
}

os_handle os_memory_file(void)
{
    return memfd_create("ptx2gcn", MFD_CLOEXEC);
}

void os_memory_file_take(os_handle handle, struct buffer *out)
{
    if (handle >= 0 && !lseek(handle, 0, SEEK_SET))
        os_read_rest(handle, SIZE_MAX, out);
    os_close(handle);
}

static char **plain_environment(void)
{
    VEC(char *) kept = {0};
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, "LD_PRELOAD=", 11) != 0 && strncmp(*entry, "LD_AUDIT=", 9) != 0)
            vec_push(&kept, *entry);
    vec_push(&kept, NULL);
    return kept.items;
}

static bool run_with(char *const *argv, const os_handle standard[3])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, standard[i], i);
    char **environment = plain_environment();
    pid_t child;
    int error = posix_spawn(&child, argv[0], &actions, NULL, argv, environment);
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return !error;
}

/* Files in memory, unlike pipes, can neither block the two sides nor raise SIGPIPE. */
bool os_run_filter(char *const *argv, struct span input, struct buffer *output,
                   struct buffer *errors)
{
    os_handle standard[3] = {os_memory_file(), os_memory_file(), os_memory_file()};
    bool ran = standard[OS_STDERR] >= 0 && os_write(standard[OS_STDIN], input.data, input.size) &&
               !lseek(standard[OS_STDIN], 0, SEEK_SET) && run_with(argv, standard);
    int reason = errno;
    os_close(standard[OS_STDIN]);
    os_memory_file_take(standard[OS_STDOUT], output);
    os_memory_file_take(standard[OS_STDERR], errors);
    errno = reason;
    return ran;
}
