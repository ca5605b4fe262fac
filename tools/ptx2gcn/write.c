#include "commands.h"

#include "os/output.h"

#include <string.h>

void protect_input(const char *input, const char *output)
{
    struct os_status read, written;
    if (os_status(strcmp(input, "-") ? input : "/dev/stdin", &read) && !os_is_stream(output) &&
        os_status(output, &written) &&
        !memcmp(read.identity, written.identity, sizeof read.identity))
        usage_error("the output would replace the input %s", input);
}

void write_file(const char *path, struct span bytes, struct diag *diag)
{
    struct os_output output;
    if (!os_output_open(&output, path) ||
        !os_output_close(&output, os_write(output.handle, bytes.data, bytes.size)))
        diag_error(diag, path, "cannot write: %s", os_error());
}
