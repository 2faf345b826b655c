// An entry is named for its key's hash. It holds the whole key, since hashes may collide, then the
// value's hash, since a file may be damaged, and then the value.
#include "device/cuda/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    MOST_ENTRY_BYTES = 1 << 28
};

// FNV-1a.
static uint64_t hash_of(const void *bytes, size_t count)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

// The XDG specification has a relative folder ignored.
static const char *absolute_folder(const char *variable)
{
    const char *folder = secure_getenv(variable);
    return folder && folder[0] == '/' ? folder : NULL;
}

static bool find_path(const char *key, const char *suffix, char path[PATH_MAX])
{
    const char *cache = absolute_folder("XDG_CACHE_HOME");
    const char *root = cache ? cache : absolute_folder("HOME");
    return root && snprintf(path, PATH_MAX, "%s%s/labwire/kernels/%016" PRIx64 "%s", root,
                            cache ? "" : "/.cache", hash_of(key, strlen(key)), suffix) < PATH_MAX;
}

static void *read_entry(int file, const char *key, size_t *bytes)
{
    size_t key_bytes = strlen(key) + 1;
    uint64_t hash = 0;
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size > MOST_ENTRY_BYTES ||
        (size_t)status.st_size <= key_bytes + sizeof hash)
        return NULL;
    *bytes = (size_t)status.st_size - key_bytes - sizeof hash;
    char *value = malloc(*bytes + key_bytes);
    if (!value)
        return NULL;
    char *stored_key = value + *bytes;
    const struct iovec parts[] = {{stored_key, key_bytes}, {&hash, sizeof hash}, {value, *bytes}};
    if (readv(file, parts, 3) == status.st_size && memcmp(stored_key, key, key_bytes) == 0 &&
        hash == hash_of(value, *bytes))
        return value;
    free(value);
    return NULL;
}

void *cuda_cache_find(const char *key, size_t *bytes)
{
    char path[PATH_MAX];
    int file = find_path(key, "", path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    void *value = read_entry(file, key, bytes);
    close(file);
    return value;
}

static void make_folders_of(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void cuda_cache_store(const char *key, const void *value, size_t bytes)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!find_path(key, "", path) || !find_path(key, ".XXXXXX", draft))
        return;
    make_folders_of(path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    uint64_t hash = hash_of(value, bytes);
    const struct iovec parts[] = {
        {(void *)key, strlen(key) + 1}, {&hash, sizeof hash}, {(void *)value, bytes}};
    bool written = writev(file, parts, 3) == (ssize_t)(parts[0].iov_len + sizeof hash + bytes);
    if (close(file) != 0 || !written || rename(draft, path) != 0)
        (void)unlink(draft);
}
