#include <string.h>

#include "base/host.h"
#include "device/choose.h"

static const char *cure(const char *name)
{
    static const struct {
        const char *name, *cure;
    } cures[] = {
        {"cpu", "install the package labwire-cpu, or FFTW and OpenBLAS (libfftw3-dev, "
                "libopenblas-dev) and build Labwire again"},
        {"cuda", "install the CUDA toolkit, 12 or later, and then install the package "
                 "labwire-cuda or build Labwire again"},
        {"opencl", "install the package labwire-opencl, or OpenCL, VkFFT and CLBlast "
                   "(ocl-icd-opencl-dev, libvkfft-dev, libclblast-dev) and build Labwire again"},
    };
    for (size_t i = 0; i < LW_COUNT(cures); i++)
        if (strcmp(name, cures[i].name) == 0)
            return cures[i].cure;
    return "it exists only in a build tree that has the cpu back end";
}

const struct lw_backend *lw_backend_load(const char *name, struct lw_error *error)
{
    struct lw_phrase title = {""};
    struct lw_phrase folder = {""};
    lw_phrase_add(&title, "the %s back end", name);
    lw_phrase_add(&folder, "engine/device/%s", name);
    return lw_module_load(
        &(struct lw_module){name, title.text, folder.text, "lw_backend", cure(name)}, error);
}
