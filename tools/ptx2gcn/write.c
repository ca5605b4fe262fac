#include "commands.h"

#include "os/output.h"

void write_file(const char *path, struct span bytes, struct diag *diag)
{
    struct os_output output;
    if (!os_output_open(&output, path) ||
        !os_output_close(&output, os_write(output.handle, bytes.data, bytes.size)))
        diag_error(diag, path, "%s", os_error());
}
