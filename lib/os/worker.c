#include "os/worker.h"

#include "os/pages.h"
#include "os/process.h"
#include "support/memory.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_worker(pid_t parent, os_handle log, os_handle channel,
                                    void (*serve)(os_handle))
{
    os_die_with_parent();
    os_heap_on_large_pages(); /* Faults were half of LLVM's set-up for a target. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(log, OS_STDERR);
    if (getppid() == parent)
        serve(channel);
    _exit(0);
}

bool os_worker_start(struct os_worker *worker, void (*serve)(os_handle channel))
{
    os_handle ends[2] = {OS_NO_HANDLE, OS_NO_HANDLE}, log = os_memory_file();
    pid_t parent = getpid(), child = -1;
    if (log >= 0 && !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        child = fork();
    if (!child)
        become_worker(parent, log, ends[1], serve);
    os_close(ends[1]);
    if (child < 0) {
        os_close(ends[0]);
        os_close(log);
        return false;
    }
    *worker = (struct os_worker){child, ends[0], log};
    return true;
}

void os_worker_wait(const struct os_worker *workers, size_t count, double seconds, bool *ready)
{
    struct pollfd *polled = xcalloc(count, sizeof *polled);
    for (size_t i = 0; i < count; i++)
        polled[i] = (struct pollfd){.fd = workers[i].channel, .events = POLLIN};
    poll(polled, count, (int)(seconds * 1000));
    for (size_t i = 0; i < count; i++)
        ready[i] = polled[i].revents;
    free(polled);
}

void os_worker_stop(struct os_worker *worker, struct buffer *last_words)
{
    int status = 0;
    kill(worker->process, SIGKILL); /* One that is exiting keeps its own status. */
    TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
    os_close(worker->channel);
    worker->channel = OS_NO_HANDLE;
    if (!last_words) {
        os_close(worker->log);
        return;
    }
    size_t before = last_words->size;
    os_memory_file_take(worker->log, last_words);
    if (last_words->size > before)
        return;
    if (!WIFSIGNALED(status))
        buffer_printf(last_words, "exit status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL)
        buffer_printf(last_words, "killed, perhaps for lack of memory");
    else
        buffer_printf(last_words, "%s", strsignal(WTERMSIG(status)));
}
