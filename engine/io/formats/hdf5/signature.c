#include "io/formats/support.h"

#include <string.h>

enum {
    FIRST_USER_BLOCK = 512,
};

// The signature is at the start, or after a user block whose size is a power of two.
bool lw_hdf5_has_signature(const struct lw_file *file)
{
    static const char signature[] = "\x89HDF\r\n\x1A\n";
    char held[sizeof signature] = "";
    struct lw_error at_end;
    for (int64_t at = 0; lw_file_read(file, at, strlen(signature), held, &at_end);
         at = at ? 2 * at : FIRST_USER_BLOCK)
        if (strcmp(held, signature) == 0)
            return true;
    return false;
}
