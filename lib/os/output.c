#include "os/output.h"

#include "os/folder.h"
#include "os/process.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* NFS and FAT have no unnamed files, so there the file lies elsewhere until it is complete. */
static os_handle create_unnamed(const char *folder, mode_t mode)
{
    int flags = O_TMPFILE | O_RDWR | O_CLOEXEC;
    os_handle handle = open(folder, flags, mode);
    if (handle >= 0 || errno != EOPNOTSUPP)
        return handle;
    handle = open(temporary_folder(), flags, mode);
    return handle >= 0 ? handle : os_memory_file();
}

os_handle os_scratch_file(const char *folder)
{
    return create_unnamed(folder ? folder : temporary_folder(), 0600);
}

static bool create(struct os_output *output, const char *path, mode_t mode)
{
    char *folder = os_parent_folder(path);
    *output = (struct os_output){create_unnamed(folder, mode), xformat("%s", path), mode};
    free(folder);
    return output->handle >= 0 || os_output_close(output, false);
}

static bool is_standard_output(const char *path)
{
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/fd/1");
}

bool os_is_stream(const char *path)
{
    struct os_status status;
    return is_standard_output(path) || (os_status(path, &status) && status.kind != OS_FILE);
}

bool os_output_open(struct os_output *output, const char *path)
{
    if (os_is_stream(path)) {
        bool standard = is_standard_output(path);
        *output = (struct os_output){.handle = standard ? fcntl(OS_STDOUT, F_DUPFD_CLOEXEC, 0)
                                                        : open(path, O_WRONLY | O_CLOEXEC)};
        return output->handle >= 0;
    }
    char *real = os_real_path(path);
    bool created = create(output, real ? real : path, 0666);
    free(real);
    return created;
}

bool os_output_open_private(struct os_output *output, const char *path)
{
    return create(output, path, 0600);
}

struct commit {
    const struct os_output *output;
    char self[32]; /* the path of the unnamed file */
    char *draft;
};

static bool link_to(const struct commit *commit, const char *name)
{
    return !linkat(AT_FDCWD, commit->self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static bool copy_to(const struct commit *commit, const char *name)
{
    os_handle copy = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, commit->output->mode);
    ssize_t sent = copy < 0 ? -1 : 1;
    for (off_t done = 0; sent > 0;)
        sent = sendfile(copy, commit->output->handle, &done, 1 << 30);
    return !sent && !close(copy); /* NFS reports a full disk only now. */
}

/* Returns 0 or an error number. It shares its parent's memory, and so makes only system calls. */
static int replace_through_draft(const struct commit *commit)
{
    setsid(); /* out of reach of a signal to the whole process group */
    if ((link_to(commit, commit->draft) || copy_to(commit, commit->draft)) &&
        !rename(commit->draft, commit->output->path))
        return 0;
    int reason = errno;
    unlink(commit->draft);
    return reason;
}

/* A link cannot replace a file, so the file needs another name for a moment. A child process gives
 * it that name and takes it away again, even if this process is killed in between. */
static bool replace_in_child(const struct commit *commit)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    volatile int error = EIO;
    /* NOLINTBEGIN(clang-analyzer-*fork, bugprone-unsafe-functions): fork would copy page tables. */
    pid_t child = vfork();
    if (!child)
        _exit(error = replace_through_draft(commit));
    /* NOLINTEND(clang-analyzer-*fork, bugprone-unsafe-functions) */

    /* An application may take the exit status first, and a sanitizer turns vfork into fork. */
    int status;
    if (child < 0)
        error = errno;
    else if (waitpid(child, &status, 0) == child && WIFEXITED(status))
        error = WEXITSTATUS(status);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return !error;
}

static bool put_in_place(const struct os_output *output)
{
    struct commit commit = {.output = output};
    snprintf(commit.self, sizeof commit.self, "/proc/self/fd/%d", output->handle);
    if (link_to(&commit, output->path))
        return true;

    uint64_t number = getpid();
    (void)!getrandom(&number, sizeof number, 0);
    char *folder = os_parent_folder(output->path);
    commit.draft = xformat("%s/.%016" PRIx64 OS_DRAFT_SUFFIX, folder, number);
    bool replaced = replace_in_child(&commit);
    free(commit.draft);
    free(folder);
    return replaced;
}

bool os_output_close(struct os_output *output, bool keep)
{
    bool kept = keep && (!output->path || put_in_place(output));
    os_close(output->handle);
    free(output->path);
    return kept;
}
