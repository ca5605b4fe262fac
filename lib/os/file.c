#include "os/file.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A longer write makes Linux find huge pages for its cache, which is slow in a virtual machine. */
enum { MIN_READ = 1 << 13, MAX_WRITE = 1 << 17 };

const char *os_error(void)
{
    return strerror(errno);
}

bool os_status(const char *path, struct os_status *status)
{
    struct stat file;
    if (stat(path, &file))
        return false;
    *status = (struct os_status){
        .kind = S_ISREG(file.st_mode)   ? OS_FILE
                : S_ISDIR(file.st_mode) ? OS_FOLDER
                                        : OS_OTHER,
        .size = file.st_size,
        .modified = file.st_mtime,
        .identity = {file.st_dev, file.st_ino},
        .others_write = file.st_mode & (S_IWGRP | S_IWOTH),
    };
    return true;
}

bool os_can_read(const char *path)
{
    return !access(path, R_OK);
}

bool os_can_write(const char *path)
{
    return !access(path, W_OK);
}

bool os_is_terminal(os_handle handle)
{
    return isatty(handle);
}

unsigned os_terminal_width(os_handle handle)
{
    struct winsize size;
    return ioctl(handle, TIOCGWINSZ, &size) ? 0 : size.ws_col;
}

bool os_map_handle(os_handle handle, struct span *bytes)
{
    struct stat file;
    if (fstat(handle, &file))
        return false;
    if (!S_ISREG(file.st_mode)) {
        errno = S_ISDIR(file.st_mode) ? EISDIR : ESPIPE;
        return false;
    }
    const void *data = "";
    if (file.st_size)
        data = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, handle, 0);
    if (data == MAP_FAILED)
        return false;
    *bytes = (struct span){data, file.st_size};
    return true;
}

bool os_map(const char *path, struct span *bytes)
{
    /* Without O_NONBLOCK, opening a FIFO waits for a writer. */
    os_handle handle = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool mapped = handle >= 0 && os_map_handle(handle, bytes);
    os_close(handle);
    return mapped;
}

void os_unmap(struct span bytes)
{
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

void os_map_evict(struct span bytes)
{
    if (bytes.size)
        madvise((void *)bytes.data, bytes.size, MADV_DONTNEED);
}

os_handle os_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool os_read_file(const char *path, size_t limit, struct buffer *out)
{
    os_handle handle = os_open(path);
    bool complete = handle >= 0 && os_read_rest(handle, limit, out);
    os_close(handle);
    return complete;
}

bool os_read_start(const char *path, void *data, size_t *size)
{
    os_handle handle = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t got = handle < 0 ? -1 : TEMP_FAILURE_RETRY(read(handle, data, *size));
    os_close(handle);
    *size = got < 0 ? 0 : got;
    return got >= 0;
}

bool os_read_rest(os_handle handle, size_t limit, struct buffer *out)
{
    for (size_t start = out->size; out->size - start <= limit;) {
        if (out->capacity - out->size <= MIN_READ) {
            size_t allowed = limit - (out->size - start), growth = out->capacity / 2;
            out->capacity += (growth < allowed ? growth : allowed) + 2 * MIN_READ;
            out->data = xrealloc(out->data, out->capacity);
        }
        size_t room = out->capacity - out->size - 1;
        ssize_t got = TEMP_FAILURE_RETRY(read(handle, out->data + out->size, room));
        out->size += got > 0 ? got : 0;
        out->data[out->size] = 0;
        if (got <= 0)
            return !got;
    }
    errno = EFBIG;
    return false;
}

static bool advance(size_t *done, ssize_t transferred)
{
    if (!transferred)
        errno = EIO;
    *done += transferred;
    return transferred > 0;
}

bool os_read(os_handle handle, void *data, size_t size)
{
    for (size_t done = 0; done < size;)
        if (!advance(&done, TEMP_FAILURE_RETRY(read(handle, (char *)data + done, size - done))))
            return false;
    return true;
}

bool os_write(os_handle handle, const void *data, size_t size)
{
    const char *bytes = data;
    for (size_t done = 0; done < size;) {
        size_t piece = size - done < MAX_WRITE ? size - done : MAX_WRITE;
        if (!advance(&done, TEMP_FAILURE_RETRY(write(handle, bytes + done, piece))))
            return false;
    }
    return true;
}

void os_close(os_handle handle)
{
    int reason = errno;
    if (handle >= 0)
        close(handle);
    errno = reason;
}
