// LabVIEW and npTDMS trust a .tdms_index over the file beside it, and need none.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "io/formats/tdms/structure.h"

// A file of the user's may have the same name. An index has its tag, unless a crash left it empty.
static bool may_be_index(const char *path)
{
    char tag[sizeof LW_TDMS_INDEX_TAG - 1];
    int64_t length = lw_path_read(path, sizeof tag, tag);
    return length >= 0 && memcmp(tag, LW_TDMS_INDEX_TAG, (size_t)length) == 0;
}

bool lw_tdms_drop_index(const char *path, struct lw_error *error)
{
    char index[PATH_MAX + sizeof "_index"];
    snprintf(index, sizeof index, "%s_index", path);
    return !may_be_index(index) || lw_path_remove(index) || errno == ENOENT ||
           lw_fail_errno(error, errno, "cannot remove '%s', which would no longer match '%s'",
                         index, path);
}
