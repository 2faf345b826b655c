// An entry is named for its key's hash. It holds the whole key, since hashes may collide, then the
// value's hash, since a file may be damaged, and then the value. Its modification time is that of
// its last use.
#include "base/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers.h"
#include "os/path.h"

enum {
    NAME_DIGITS = 16
};

struct entry {
    const char *path;
    struct lw_stat status;
};

struct sweep {
    struct lw_arena *arena;
    const char *folder;
    struct lw_folder *listing;
};

static bool find_path(const char *key, const char *suffix, char path[static PATH_MAX])
{
    char name[64];
    snprintf(name, sizeof name, "labwire/kernels/%016" PRIx64 "%s", lw_hash(key, strlen(key)),
             suffix);
    return lw_user_cache_path(name, path);
}

static void *read_entry(int file, const char *key, size_t *bytes)
{
    size_t key_bytes = strlen(key) + 1;
    size_t header_bytes = key_bytes + sizeof(uint64_t);
    struct lw_stat status;
    if (!lw_fd_stat(file, &status) || status.size > LW_CACHE_BYTES ||
        (size_t)status.size <= header_bytes)
        return NULL;
    *bytes = (size_t)status.size - header_bytes;
    char *entry = malloc((size_t)status.size);
    if (entry && lw_fd_read(file, (size_t)status.size, entry) == status.size &&
        memcmp(entry, key, key_bytes) == 0) {
        uint64_t hash = lw_hash(entry + header_bytes, *bytes);
        if (memcmp(entry + key_bytes, &hash, sizeof hash) == 0)
            return memmove(entry, entry + header_bytes, *bytes);
    }
    free(entry);
    return NULL;
}

void *lw_cache_find(const char *key, size_t *bytes)
{
    char path[PATH_MAX];
    int file = find_path(key, "", path) ? lw_fd_open(path, LW_OPEN_READ) : -1;
    if (file < 0)
        return NULL;
    void *value = read_entry(file, key, bytes);
    if (value)
        lw_fd_touch(file);
    lw_fd_close(file);
    return value;
}

static int latest_first(const void *a, const void *b)
{
    int64_t first = ((const struct entry *)a)->status.modified;
    int64_t second = ((const struct entry *)b)->status.modified;
    return (first < second) - (first > second);
}

// Half-written files count as entries, since a process may have died while it wrote one.
static void drop_oldest(void *context)
{
    const struct sweep *sweep = context;
    LW_LIST(struct entry) entries = {0};
    for (const char *name; (name = lw_folder_next(sweep->listing));) {
        struct entry entry = {.path = lw_arena_format(sweep->arena, "%s/%s", sweep->folder, name)};
        if (strspn(name, "0123456789abcdef") == NAME_DIGITS &&
            lw_link_stat(entry.path, &entry.status))
            LW_PUSH(sweep->arena, entries, entry);
    }
    if (entries.items)
        qsort(entries.items, entries.count, sizeof *entries.items, latest_first);
    int64_t bytes = 0;
    LW_EACH (entry, entries) {
        bytes += entry->status.size;
        if (bytes > LW_CACHE_BYTES)
            lw_path_remove(entry->path);
    }
}

static void trim_folder_of(const char *path)
{
    char folder[PATH_MAX + 1];
    lw_path_folder(path, folder);
    struct sweep sweep = {lw_arena_create(), folder, lw_folder_open(folder)};
    if (sweep.arena && sweep.listing)
        lw_arena_guard(sweep.arena, drop_oldest, &sweep);
    lw_folder_close(sweep.listing);
    lw_arena_destroy(sweep.arena);
}

static bool put(int file, const void *from, size_t bytes)
{
    return lw_fd_write(file, NULL, bytes, from, NULL, NULL) == bytes;
}

void lw_cache_store(const char *key, const void *value, size_t bytes)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!find_path(key, "", path) || !find_path(key, ".XXXXXX", draft))
        return;
    lw_path_make_folders(path);
    int file = lw_fd_open_unique(draft);
    if (file < 0)
        return;
    uint64_t hash = lw_hash(value, bytes);
    bool written =
        put(file, key, strlen(key) + 1) && put(file, &hash, sizeof hash) && put(file, value, bytes);
    if (!lw_fd_close(file) || !written || !lw_path_rename(draft, path))
        lw_path_remove(draft);
    trim_folder_of(path);
}
