#include "closed/closed.h"

const struct closed_library closed_library = {"cuSOLVER", 9};
