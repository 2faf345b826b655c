#include "io/formats/module.h"

#include <string.h>

#include "base/host.h"
#include "base/text.h"

static const struct description {
    const char *name, *serves, *packages;
} descriptions[] = {
    {"cairo", "plots as PNG", "libcairo2-dev"},
    {"csv", "reading CSV files", "libcsv-dev"},
    {"hdf5", "HDF5 and MATLAB 7.3 files", "libhdf5-dev"},
    {"mat", "MATLAB files before 7.3", "libmatio-dev and zlib1g-dev"},
    {"png", "PNG files", "libpng-dev"},
    {"svg", "images in an SVG plot", "libpng-dev"},
    {"tiff", "TIFF files", "libtiff-dev (4.5 or later) and libexpat1-dev"},
    {"wav", "WAV files", "libsndfile1-dev"},
    {NULL, "this format", "its library"},
};

const void *lw_format_module_load(const char *name, int code, struct lw_error *error)
{
    const struct description *about = descriptions;
    while (about->name && strcmp(about->name, name) != 0)
        about++;
    struct lw_phrase title = {""};
    struct lw_phrase cure = {""};
    lw_phrase_add(&title, "the module for %s", about->serves);
    lw_phrase_add(&cure, "install %s and build Labwire again, or reinstall the package liblabwire1",
                  about->packages);
    const struct lw_format_module *module = lw_module_load(
        &(struct lw_module){name, title.text, "engine", "lw_format_module", cure.text}, error);
    if (!module && error->code != LW_CODE_OUT_OF_MEMORY)
        error->code = code;
    return module ? module->attach(lw_crash_context_set) : NULL;
}
