#include "base/host_memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/host_limits.h"
#include "base/text.h"

enum {
    HUGE_PAGE = 2 << 20
};

size_t lw_aligned_size(size_t bytes)
{
    return roundup(bytes, LW_ALIGNMENT);
}

void *lw_host_alloc(size_t bytes, struct lw_error *error)
{
    // Linux may grant more than it has, and kill the process when that is used.
    bool possible = bytes <= lw_host_memory();
    bool huge = bytes >= HUGE_PAGE;
    void *memory = NULL;
    if (!possible || posix_memalign(&memory, huge ? HUGE_PAGE : LW_ALIGNMENT, bytes) != 0) {
        lw_error_set(
            error, LW_CODE_OUT_OF_MEMORY,
            "the host is out of memory: %s was asked for, and this process may have %s in all",
            lw_bytes_phrase(bytes).text, lw_bytes_phrase(lw_host_memory()).text);
        return NULL;
    }
    if (huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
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
