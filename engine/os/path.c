#include "os/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(int number)
{
    errno = number;
    return false;
}

bool lw_path_is_absolute(const char *path)
{
    return path[0] == '/';
}

const char *lw_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int lw_path_folder_length(const char *path)
{
    return (int)(lw_path_name(path) - path);
}

void lw_path_folder(const char *path, char folder[static PATH_MAX + 1])
{
    snprintf(folder, PATH_MAX + 1, "%.*s.", lw_path_folder_length(path), path);
}

const char *lw_path_extension(const char *path)
{
    const char *name = lw_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

bool lw_path_beside(const char *path, const char *extension, char beside[static PATH_MAX])
{
    int stem = (int)(lw_path_extension(path) - path);
    return snprintf(beside, PATH_MAX, "%.*s%s", stem, path, extension) < PATH_MAX;
}

bool lw_path_names_standard_output(const char *path)
{
    return strcmp(path, "/dev/stdout") == 0;
}

bool lw_path_names_descriptor(const char *path)
{
    static const char *const starts[] = {"/dev/std", "/dev/fd/", "/proc/"};
    for (size_t i = 0; i < LW_COUNT(starts); i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

bool lw_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool lw_path_is_file(const char *path)
{
    struct lw_stat status;
    return lw_path_stat(path, &status) && status.kind == LW_FILE_REGULAR;
}

bool lw_path_is_writable(const char *path)
{
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

bool lw_path_may_write_or_create(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return lw_path_is_writable(path) || (errno == ENOENT && lw_path_is_writable(dirname(copy)));
}

// In a sticky folder such as /tmp, a file may be writable to others and still not theirs to
// replace.
bool lw_folder_lets_replace(const char *folder, const struct lw_stat *file)
{
    struct lw_stat around;
    uid_t user = geteuid();
    return user == 0 || user == file->owner || !lw_path_stat(folder, &around) ||
           !(around.permissions & S_ISVTX) || user == around.owner || fail(EPERM);
}

bool lw_path_resolve(const char *path, char resolved[static PATH_MAX])
{
    return realpath(path, resolved) != NULL;
}

bool lw_path_follow_links(const char *path, char target[static PATH_MAX])
{
    char link[PATH_MAX];
    ssize_t length = snprintf(link, sizeof link, "%s", path);
    target[0] = '\0';
    for (int hops = 0; length >= 0; hops++) {
        int kept = lw_path_is_absolute(link) ? 0 : lw_path_folder_length(target);
        if (hops > MAXSYMLINKS || kept + length >= PATH_MAX)
            return fail(hops > MAXSYMLINKS ? ELOOP : ENAMETOOLONG);
        memcpy(target + kept, link, (size_t)length);
        target[kept + length] = '\0';
        length = readlink(target, link, sizeof link);
    }
    return true;
}

bool lw_path_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool lw_path_rename_new(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0;
}

bool lw_path_exchange(const char *first, const char *second)
{
    return renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE) == 0;
}

bool lw_path_link(const char *existing, const char *further)
{
    return link(existing, further) == 0;
}

bool lw_path_remove(const char *path)
{
    return unlink(path) == 0;
}

void lw_path_sync_folder(const char *path)
{
    char folder[PATH_MAX + 1];
    lw_path_folder(path, folder);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

void lw_path_make_folders(const char *path)
{
    char folder[PATH_MAX + 1];
    lw_path_folder(path, folder);
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(folder, S_IRWXU);
        *slash = '/';
    }
}

const char *lw_temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : P_tmpdir;
}

// The XDG specification says to ignore a relative folder.
static const char *absolute_folder(const char *variable)
{
    const char *folder = secure_getenv(variable);
    return folder && lw_path_is_absolute(folder) ? folder : NULL;
}

bool lw_user_cache_path(const char *name, char path[static PATH_MAX])
{
    const char *cache = absolute_folder("XDG_CACHE_HOME");
    const char *root = cache ? cache : absolute_folder("HOME");
    if (!root)
        return fail(ENOENT);
    return snprintf(path, PATH_MAX, "%s%s/%s", root, cache ? "" : "/.cache", name) < PATH_MAX ||
           fail(ENAMETOOLONG);
}

struct lw_folder *lw_folder_open(const char *path)
{
    return (struct lw_folder *)opendir(path);
}

const char *lw_folder_next(struct lw_folder *folder)
{
    const struct dirent *entry = readdir((DIR *)folder);
    return entry ? entry->d_name : NULL;
}

void lw_folder_close(struct lw_folder *folder)
{
    if (folder)
        closedir((DIR *)folder);
}

bool lw_glob(const char *pattern, struct lw_glob *found)
{
    glob_t native = {0};
    int failure = glob(pattern, GLOB_BRACE | GLOB_TILDE | GLOB_NOSORT, NULL, &native);
    *found = (struct lw_glob){native.gl_pathv, native.gl_pathc};
    return !failure || fail(failure == GLOB_NOSPACE ? ENOMEM : ENOENT);
}

void lw_glob_free(struct lw_glob *found)
{
    globfree(&(glob_t){.gl_pathc = found->count, .gl_pathv = found->paths});
    *found = (struct lw_glob){0};
}
