#include "scan/scan.h"

#include "format/elf_file.h"
#include "format/fatbin.h"
#include "scan/host.h"

#include <ctype.h>
#include <string.h>

#define FIRST_WORD ".version"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"

enum { TEXT_SAMPLE = 256 }; /* characters without a NUL that make a file text */

/* The character at an index, or 0 past the end. */
static int character(const struct stored_ptx *text, size_t index)
{
    if (index >= text->plain_size)
        return 0;
    if (text->form == STORED_TEXT)
        return text->bytes.data[index];
    const uint8_t *unit = text->bytes.data + 2 * index;
    bool high = text->form == STORED_UTF16LE;
    return unit[high] ? '?' : unit[!high];
}

static bool text_has(const struct stored_ptx *text, size_t at, const char *word)
{
    while (*word && character(text, at++) == *word)
        word++;
    return !*word;
}

static size_t skip_past(const struct stored_ptx *text, size_t at, const char *end)
{
    while (character(text, at) && !text_has(text, at, end))
        at++;
    return at + strlen(end);
}

static size_t first_word(const struct stored_ptx *text)
{
    for (size_t at = 0;;)
        if (isspace(character(text, at)))
            at++;
        else if (text_has(text, at, "//"))
            at = skip_past(text, at, "\n");
        else if (text_has(text, at, "/*"))
            at = skip_past(text, at + 2, "*/");
        else
            return at;
}

static bool starts_like_ptx(const struct stored_ptx *text)
{
    return text_has(text, first_word(text), FIRST_WORD);
}

static bool is_text(const struct stored_ptx *text)
{
    for (size_t at = 0; at < text->plain_size && at < TEXT_SAMPLE; at++)
        if (!character(text, at))
            return false;
    return true;
}

static void add_text_if(struct scan *scan, struct span file,
                        bool (*test)(const struct stored_ptx *text))
{
    struct stored_ptx text = stored_from_text(file);
    if (test(&text)) {
        scan->kind = SCAN_PTX;
        vec_push(&scan->modules, (struct scan_module){.ptx = text});
    }
}

/* The device link step of an -rdc build adds one container of machine code, made from the
 * relocatable modules: nothing is missing because of it. */
static void discount_device_link(struct scan *scan)
{
    vec_each (module, &scan->modules)
        if (module->relocatable && scan->machine_only) {
            scan->machine_only--;
            return;
        }
}

static enum scan_kind binary_kind(struct span file)
{
    if (fatbin_starts(file))
        return elf_starts(file) ? SCAN_AMD_OBJECT : SCAN_AMD_FATBIN;
    return nv_container_starts(file) ? SCAN_FATBIN : scan_host_kind(file);
}

bool scan_may_hold_code(struct span start)
{
    if (binary_kind(start) != SCAN_OTHER || span_starts(start, "MZ"))
        return true;
    struct stored_ptx text = stored_from_text(start);
    bool comments_go_on = start.size == SCAN_START_BYTES && text.plain_size >= start.size / 4 &&
                          first_word(&text) + strlen(FIRST_WORD) > text.plain_size;
    return comments_go_on || starts_like_ptx(&text);
}

bool scan_file(struct span file, const char *name, struct scan *scan, struct diag *diag)
{
    *scan = (struct scan){.kind = binary_kind(file)};
    const char *error = NULL;
    switch (scan->kind) {
    case SCAN_AMD_FATBIN:
    case SCAN_AMD_OBJECT: vec_push(&scan->translated, file); break;
    case SCAN_FATBIN: error = scan_containers(file, false, scan); break;
    case SCAN_CUBIN: scan->machine_only = 1; break;
    case SCAN_OTHER: add_text_if(scan, file, starts_like_ptx); break;
    default: error = scan_host_file(file, scan);
    }
    discount_device_link(scan);
    if (error) {
        diag_error(diag, name, "%s", error);
        scan_free(scan);
    }
    return !error;
}

static const char *why_empty(const struct scan *scan)
{
    if (scan->machine_only)
        return NV_NO_PTX_MESSAGE;
    if (scan->kind != SCAN_OTHER)
        return "it holds no CUDA code; a program's kernels may be in the libraries that it loads";
    return "not PTX, an NVIDIA fat binary, or a program, library or object that holds one";
}

bool scan_contents(struct span file, const char *name, struct scan *scan, struct diag *diag)
{
    if (!scan_file(file, name, scan, diag))
        return false;
    if (span_starts(file, THIN_ARCHIVE_MAGIC)) { /* A search finds its objects by itself. */
        diag_error(diag, name, "a thin archive only names its objects; give those instead");
        return false;
    }
    if (scan->kind == SCAN_OTHER)
        add_text_if(scan, file, is_text);
    if (!scan->modules.count && !scan->translated.count) {
        diag_error(diag, name, "%s", why_empty(scan));
        return false;
    }
    if (scan->machine_only)
        buffer_printf(&diag->text,
                      "%s: warning: %zu of its %zu modules %s only NVIDIA machine code, and no PTX "
                      "to translate\n",
                      name, scan->machine_only, scan->machine_only + scan->modules.count,
                      scan->machine_only == 1 ? "has" : "have");
    return true;
}

bool scan_input(struct span file, const char *name, struct scan *scan, struct diag *diag)
{
    if (scan_contents(file, name, scan, diag) && !scan->modules.count) {
        diag_error(diag, name, "it holds AMD code already, and no PTX to translate");
        scan_free(scan);
    }
    return scan->modules.count;
}

void scan_free(struct scan *scan)
{
    free(scan->modules.items);
    free(scan->translated.items);
    *scan = (struct scan){0};
}

char *scan_module_name(const struct scan *scan, const struct scan_module *module, const char *name)
{
    return scan->kind == SCAN_PTX ? xformat("%s", name) : xformat("%s[%zu]", name, module->number);
}
