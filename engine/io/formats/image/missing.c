// What stands for a format whose library this build lacks.
#include "io/formats/format.h"

#ifndef LW_HAVE_PNG
const struct lw_format lw_format_png = {
    .extensions = (const char *const[]){".png", NULL},
    .missing_package = "libpng-dev",
};
#endif

#ifndef LW_HAVE_TIFF
const struct lw_format lw_format_tiff = {
    .extensions = (const char *const[]){".tif", ".tiff", ".btf", NULL},
    .missing_package = "libtiff-dev (4.5 or later) and libexpat1-dev",
};
#endif
