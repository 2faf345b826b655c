#include "plot/drawing.h"

#include <errno.h>

#include "base/text.h"
#include "io/file.h"

// A backup that a killed run left may be the only good picture, so it stays.
static bool find_free_name(const char *target, char name[static PATH_MAX])
{
    for (unsigned number = 1;; number++) {
        struct lw_phrase ending = {".previous"};
        if (number > 1)
            lw_phrase_add(&ending, "-%u", number);
        lw_phrase_add(&ending, "%s", lw_path_extension(target));
        errno = ENAMETOOLONG;
        if (!lw_path_beside(target, ending.text, name))
            return false;
        if (!lw_link_stat(name, &(struct lw_stat){0}))
            return errno == ENOENT;
    }
}

// Renames the picture where the file system has no hard links, as on FAT.
bool lw_backup_take(struct lw_backup *backup, const char *picture, struct lw_error *error)
{
    if (backup->is_taken)
        return true;
    char target[PATH_MAX];
    backup->path[0] = '\0';
    backup->is_taken = lw_path_resolve(picture, target)
                           ? find_free_name(target, backup->path) &&
                                 (lw_path_link(target, backup->path) ||
                                  (errno == EPERM && lw_path_rename(target, backup->path)))
                           : errno == ENOENT;
    return backup->is_taken || lw_fail_errno(error, errno, "cannot keep the old '%s'", picture);
}

// If nothing was drawn, both names are links to one file, and a rename leaves both.
void lw_backup_restore(struct lw_backup *backup, const char *picture)
{
    char resolved[PATH_MAX];
    if (!backup->is_taken)
        return;
    bool exists = lw_path_resolve(picture, resolved);
    if (!backup->path[0] && exists)
        lw_path_remove(resolved);
    else if (backup->path[0] && lw_path_rename(backup->path, exists ? resolved : picture))
        lw_path_remove(backup->path);
    backup->is_taken = false;
}

void lw_backup_discard(struct lw_backup *backup)
{
    if (backup->is_taken && backup->path[0])
        lw_path_remove(backup->path);
    backup->is_taken = false;
}
