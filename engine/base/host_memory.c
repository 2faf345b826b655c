#include "base/host.h"

#include "base/text.h"
#include "os/resources.h"

size_t lw_aligned_size(size_t bytes)
{
    return roundup(bytes, LW_ALIGNMENT);
}

void *lw_host_alloc(size_t bytes, struct lw_error *error)
{
    void *memory = lw_aligned_alloc(bytes, LW_ALIGNMENT);
    if (!memory)
        lw_error_set(
            error, LW_CODE_OUT_OF_MEMORY,
            "the host is out of memory: %s was asked for, and this process may have %s in all",
            lw_bytes_phrase(bytes).text, lw_bytes_phrase(lw_host_memory()).text);
    return memory;
}

bool lw_host_check_room(size_t bytes, const char *library, struct lw_error *error)
{
    return lw_host_has_room(bytes) ||
           lw_fail(error, LW_CODE_OUT_OF_MEMORY,
                   "the host is out of memory: %s needs up to %s more than is in use; raise the "
                   "limit of 'ulimit -v' or 'ulimit -d'",
                   library, lw_bytes_phrase(bytes).text);
}
