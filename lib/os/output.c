#include "os/output.h"

#include "os/folder.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static char *draft_name(const char *folder)
{
    uint64_t number = getpid();
    (void)!getrandom(&number, sizeof number, 0);
    return xformat("%s/.%016" PRIx64 OS_DRAFT_SUFFIX, folder, number);
}

/* NFS and FAT have no unnamed files, so there the file gets a draft name. */
static os_handle create_in(const char *folder, mode_t mode, char **draft)
{
    os_handle handle = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (handle >= 0 || errno != EOPNOTSUPP)
        return handle;
    *draft = draft_name(folder);
    return open(*draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
}

static bool create(struct os_output *output, const char *path, mode_t mode)
{
    char *folder = os_parent_folder(path);
    *output = (struct os_output){.path = xformat("%s", path)};
    output->handle = create_in(folder, mode, &output->draft);
    free(folder);
    return output->handle >= 0 || os_output_close(output, false);
}

static bool is_standard_output(const char *path)
{
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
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

static bool give_name(os_handle handle, const char *name)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", handle);
    return !linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

/* A link cannot replace a file. Signals wait, so that they leave no draft behind. */
static bool replace_through_draft(struct os_output *output)
{
    char *folder = os_parent_folder(output->path);
    output->draft = draft_name(folder);
    free(folder);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool replaced =
        give_name(output->handle, output->draft) && !rename(output->draft, output->path);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

static bool commit(struct os_output *output)
{
    if (output->draft) /* NFS reports a full disk only when it flushes. */
        return !fdatasync(output->handle) && !rename(output->draft, output->path);
    return give_name(output->handle, output->path) || replace_through_draft(output);
}

bool os_output_close(struct os_output *output, bool keep)
{
    bool kept = keep && (!output->path || commit(output));
    int reason = errno;
    if (!kept && output->draft)
        unlink(output->draft);
    os_close(output->handle);
    free(output->path);
    free(output->draft);
    errno = reason;
    return kept;
}

os_handle os_scratch_file(const char *folder)
{
    if (!folder)
        folder = getenv("TMPDIR");
    char *draft = NULL;
    os_handle handle = create_in(folder && *folder ? folder : "/tmp", 0600, &draft);
    if (handle >= 0 && draft)
        unlink(draft);
    free(draft);
    return handle;
}
