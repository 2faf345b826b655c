#include "base/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/host_memory.h"
#include "base/installation.h"
#include "base/text.h"

enum {
    MODULE_BYTES = 32 << 20 // that a module maps, with the libraries that it links
};

static bool find_by_environment(const char *file, struct lw_path *path)
{
    const char *folders = secure_getenv("LABWIRE_MODULE_PATH");
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        if (length > 0 && lw_path_exists(path, "%.*s/%s", length, folders, file))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

const void *lw_module_load(const struct lw_module *module, struct lw_error *error)
{
    struct lw_phrase file = {""};
    lw_phrase_add(&file, "labwire-%s.so", module->name);
    struct lw_path path;
    if (!find_by_environment(file.text, &path) &&
        !lw_find_module(module->folder, file.text, &path)) {
        lw_error_set(error, LW_CODE_DEVICE,
                     "%s is missing: there is no %s, and none on LABWIRE_MODULE_PATH; %s",
                     module->title, path.text, module->cure);
        return NULL;
    }
    void *opened = dlopen(path.text, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!opened && !lw_host_check_room(MODULE_BYTES, module->title, error))
        return NULL;
    if (!opened) {
        lw_error_set(error, LW_CODE_DEVICE, "%s cannot be loaded (%s); %s", module->title,
                     dlerror(), module->cure);
        return NULL;
    }
    const int *table = dlsym(opened, module->symbol);
    if (table && *table == module->version)
        return table;
    lw_error_set(error, LW_CODE_DEVICE,
                 "%s is not a module for this version of Labwire; install the program and its "
                 "modules from one build",
                 path.text);
    return NULL;
}
