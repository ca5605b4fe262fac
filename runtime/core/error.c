#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[2048];

int error_set(int error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return error;
}

const char *ptx2gcn_error_message(void)
{
    return message;
}
