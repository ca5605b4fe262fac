#pragma once

/* Sets the variables that put our HSA runtime, and a HIP library if the user has none, under every
 * program that this process starts. Returns NULL, or a message to free. */
char *environment_prepare(void);
