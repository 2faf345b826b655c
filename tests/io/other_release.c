// Stands for a format module or a back end of the next release.
#include "device/backend.h"
#include "io/formats/module.h"

const struct lw_format_module lw_format_module = {.release = LW_RELEASE + 1};
const struct lw_backend lw_backend = {.release = LW_RELEASE + 1};
