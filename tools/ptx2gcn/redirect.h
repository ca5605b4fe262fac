#pragma once

/* The paths of the libraries that take the place of NVIDIA's, each followed by ':'. */
#define REDIRECT_VARIABLE "PTX2GCN_LIBRARIES"

enum { REDIRECT_MAX_BYTES = 1 << 16 };
