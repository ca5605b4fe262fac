#include "closed/closed.h"

const struct closed_library closed_library = {"cuRAND", 204};
