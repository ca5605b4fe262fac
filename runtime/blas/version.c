/* The only part that differs between the libraries for CUDA 11, 12 and 13. */
#include "blas/blas.h"

const int blas_version = LIBRARY_MAJOR == 11 ? 110800 : LIBRARY_MAJOR == 12 ? 120900 : 130000;
