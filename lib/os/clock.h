#pragma once

#include <stdint.h>

/* Seconds from an arbitrary start; never steps back. */
double os_seconds(void);
/* Seconds since 1970, as in os_status.modified. */
int64_t os_calendar_time(void);
