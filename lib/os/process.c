#include "os/process.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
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

void os_survive_size_limit(void)
{
    signal(SIGXFSZ, SIG_IGN);
}

void os_guard_standard_handles(void)
{
    for (os_handle handle = OS_STDIN; handle <= OS_STDERR; handle++)
        if (fcntl(handle, F_GETFD) < 0)
            (void)!open("/", O_PATH);
}

void os_allow_handles(size_t count)
{
    enum { FEW = 64 };
    struct rlimit limit;
    if (count <= FEW || getrlimit(RLIMIT_NOFILE, &limit))
        return;
    rlim_t room = limit.rlim_max - limit.rlim_cur;
    limit.rlim_cur += count < room ? count : room;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void os_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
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

static bool start(char *const *argv, os_handle channel, os_handle log, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, OS_STDIN);
    posix_spawn_file_actions_adddup2(&actions, channel, OS_STDOUT);
    posix_spawn_file_actions_adddup2(&actions, log, OS_STDERR);
    char **environment = plain_environment();
    int error = posix_spawn(child, argv[0], &actions, NULL, argv, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return !error;
}

bool os_send(os_handle channel, const void *data, size_t size)
{
    const char *bytes = data;
    for (ssize_t sent; size; bytes += sent, size -= sent)
        if ((sent = TEMP_FAILURE_RETRY(send(channel, bytes, size, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

bool os_run_filter(char *const *argv, const struct span *input, size_t pieces,
                   struct buffer *output, struct buffer *errors)
{
    os_handle ends[2] = {OS_NO_HANDLE, OS_NO_HANDLE};
    bool connected = !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    os_handle log = os_memory_file();
    pid_t child;
    bool started = connected && log >= 0 && start(argv, ends[1], log, &child);
    int reason = errno;
    os_close(ends[1]);
    if (started) {
        for (size_t i = 0; i < pieces; i++)
            os_send(ends[0], input[i].data, input[i].size);
        shutdown(ends[0], SHUT_WR);
        os_read_rest(ends[0], SIZE_MAX, output);
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
    os_close(ends[0]);
    os_memory_file_take(log, errors);
    errno = reason;
    return started;
}
