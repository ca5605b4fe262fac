/* Preloaded into the compiler, to bring about what chance seldom does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/fcntl.h>

static pid_t group;

__attribute__((constructor)) static void note_group(void)
{
    group = getpgrp();
}

int rename(const char *from, const char *to)
{
    if (getenv("KILL_AT_RENAME"))
        kill(-group, SIGKILL);
    return (int)syscall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
}

/* As on NFS. */
int open(const char *path, int flags, ...)
{
    if ((flags & O_TMPFILE) == O_TMPFILE && getenv("NO_UNNAMED_FILES") && !access(path, F_OK)) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
