// Stands for a format module of the next release.
#include "io/formats/module.h"

const struct lw_format_module lw_format_module = {.release = LW_RELEASE + 1};
