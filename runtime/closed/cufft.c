#include "closed/closed.h"

const struct closed_library closed_library = {"cuFFT", 16};
