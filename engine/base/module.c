#include "base/host.h"

#include <string.h>

#include "base/text.h"
#include "os/installation.h"

enum {
    MODULE_BYTES = 32 << 20 // the address space for a module and the libraries that it links
};

const void *lw_module_load(const struct lw_module *module, struct lw_error *error)
{
    struct lw_found_path path;
    if (!lw_find_module(module->name, module->folder, &path)) {
        lw_error_set(error, LW_CODE_DEVICE,
                     "%s is missing: there is no %s, and none on LABWIRE_MODULE_PATH; %s",
                     module->title, path.text, module->cure);
        return NULL;
    }
    const char *reason = NULL;
    void *opened = lw_library_open(path.text, &reason);
    if (!opened && !lw_host_check_room(MODULE_BYTES, module->title, error))
        return NULL;
    if (!opened) {
        lw_error_set(error, LW_CODE_DEVICE, "%s cannot be loaded (%s); %s", module->title, reason,
                     module->cure);
        return NULL;
    }
    const int *table = lw_library_symbol(opened, module->symbol);
    if (table && *table == LW_RELEASE)
        return table;
    lw_error_set(error, LW_CODE_DEVICE,
                 "%s is not a module for this version of Labwire; install the program and its "
                 "modules from one build",
                 path.text);
    return NULL;
}
