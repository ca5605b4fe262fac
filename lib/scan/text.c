/* From stored PTX to its text. */
#include "scan/scan.h"

#include "os/pages.h"

#include <inttypes.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

enum { LZ4_MAX_RATIO = 255, LIKELY_RATIO = 64 };

/* Leaves most of an unlikely size untouched, so that a false claim costs little. */
static bool reserve(struct buffer *text, const struct stored_ptx *ptx)
{
    size_t size = ptx->plain_size, likely = ptx->bytes.size * LIKELY_RATIO;
    if (size < text->capacity) {
        text->size = size;
        return true;
    }
    buffer_free(text);
    *text = (struct buffer){malloc(size + 1), size, size + 1};
    if (text->data)
        os_prefault(text->data, size < likely ? size : likely);
    return text->data;
}

static bool size_is_plausible(const struct stored_ptx *ptx)
{
    if (ptx->form == STORED_LZ4)
        return ptx->bytes.size <= LZ4_MAX_INPUT_SIZE &&
               ptx->plain_size <= ptx->bytes.size * LZ4_MAX_RATIO;
    unsigned long long size = ZSTD_getFrameContentSize(ptx->bytes.data, ptx->bytes.size);
    return size == ptx->plain_size || size == ZSTD_CONTENTSIZE_UNKNOWN;
}

static const char *decompress(const struct stored_ptx *ptx, struct buffer *text)
{
    static const char damaged[] = "its compressed PTX is damaged";
    if (!size_is_plausible(ptx))
        return damaged;
    if (!reserve(text, ptx))
        return "not enough memory to decompress its PTX";
    size_t size =
        ptx->form == STORED_ZSTD
            ? ZSTD_decompress(text->data, text->size, ptx->bytes.data, ptx->bytes.size)
            : (size_t)LZ4_decompress_safe((const char *)ptx->bytes.data, (char *)text->data,
                                          (int)ptx->bytes.size, (int)text->size);
    return size == text->size ? NULL : damaged;
}

/* PTX is ASCII but for comments and file names, which code does not depend on. */
static const char *narrow(const struct stored_ptx *ptx, struct buffer *text)
{
    if (ptx->bytes.size % 2 && ptx->bytes.data[ptx->bytes.size - 1])
        return "its UTF-16 text ends in the middle of a character";
    const uint8_t *unit = ptx->bytes.data;
    bool high = ptx->form == STORED_UTF16LE;
    uint8_t *out = buffer_extend(text, ptx->plain_size);
    for (size_t i = 0; i < text->size; i++, unit += 2)
        out[i] = unit[high] || unit[!high] > 0x7f ? '?' : unit[!high];
    return NULL;
}

static const char *expand(const struct stored_ptx *ptx, struct buffer *text)
{
    if (ptx->form == STORED_LZ4 || ptx->form == STORED_ZSTD)
        return decompress(ptx, text);
    if (ptx->form != STORED_TEXT)
        return narrow(ptx, text);
    if (!reserve(text, ptx))
        return "not enough memory for its PTX";
    if (text->size)
        memcpy(text->data, ptx->bytes.data, text->size);
    return NULL;
}

bool scan_text(const struct stored_ptx *ptx, const char *name, struct buffer *text,
               struct diag *diag)
{
    if (ptx->plain_size > SCAN_MAX_PTX_BYTES) {
        diag_error(diag, name, "a module of %" PRIu64 " bytes is over the limit of %" PRIu64 " MiB",
                   ptx->plain_size, SCAN_MAX_PTX_BYTES >> 20);
        return false;
    }
    text->size = 0;
    const char *error = expand(ptx, text);
    if (error) {
        diag_error(diag, name, "%s", error);
        buffer_free(text);
        return false;
    }
    while (text->size && !text->data[text->size - 1])
        text->size--;
    text->data[text->size] = 0;
    return true;
}
