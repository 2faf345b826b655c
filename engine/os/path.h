// The names of files, and folders. A function that fails gives false or NULL, and sets errno.
#pragma once

#include "os/file.h"

// The parts of a path. These look at the text alone.

bool lw_path_is_absolute(const char *path);

// The name after the last separator, and the length of the folder before that name.
const char *lw_path_name(const char *path);
int lw_path_folder_length(const char *path);

// The path's folder, in a form that can be opened.
void lw_path_folder(const char *path, char folder[static PATH_MAX + 1]);

// From the last dot of the file's name on; the empty end of `path` if there is none.
const char *lw_path_extension(const char *path);

// The path with another extension. False if that is too long for a path.
bool lw_path_beside(const char *path, const char *extension, char beside[static PATH_MAX]);

// Whether the path is the system's name for standard output, or for any descriptor that is open.
bool lw_path_names_standard_output(const char *path);
bool lw_path_names_descriptor(const char *path);

// Questions about the file at a path. These follow links.

bool lw_path_exists(const char *path);
bool lw_path_is_file(const char *path); // a regular one
bool lw_path_is_writable(const char *path);

// Whether the file is writable, or is missing from a writable folder.
bool lw_path_may_write_or_create(const char *path);

// False if `folder` is sticky, as /tmp is, and so keeps this user from replacing the file.
bool lw_folder_lets_replace(const char *folder, const struct lw_stat *file);

// The absolute path of a file that exists, with no link in it.
bool lw_path_resolve(const char *path, char resolved[static PATH_MAX]);

// The file that writing to `path` would reach, which need not exist. Only the last name's links are
// followed, so a relative path may stay relative.
bool lw_path_follow_links(const char *path, char target[static PATH_MAX]);

// Changes of names. Each is atomic.

// Replaces any file at `to`.
bool lw_path_rename(const char *from, const char *to);

// Some file systems support none of these three. lw_path_rename_new fails if `to` exists.
bool lw_path_rename_new(const char *from, const char *to);
bool lw_path_exchange(const char *first, const char *second);
bool lw_path_link(const char *existing, const char *further); // EPERM where there are no links

bool lw_path_remove(const char *path);

// Folders

// Makes the names in the path's folder outlast a loss of power, where the file system can.
void lw_path_sync_folder(const char *path);

// Makes what is missing of the folders before the path's last name, for this user alone.
void lw_path_make_folders(const char *path);

// Where temporary files go, which the user may have chosen.
const char *lw_temporary_folder(void);

// Where `name` is in the user's cache folder, which may not exist yet. False if the user has none.
bool lw_user_cache_path(const char *name, char path[static PATH_MAX]);

// Lists a folder in no order, with "." and "..". A name lasts until the next call; NULL is the end.
struct lw_folder *lw_folder_open(const char *path);
const char *lw_folder_next(struct lw_folder *folder);
void lw_folder_close(struct lw_folder *folder); // takes NULL

// The paths that match a shell's pattern, with its {a,b} and ~. They are in no order, and may
// repeat.
struct lw_glob {
    char **paths;
    size_t count;
};

// ENOENT if nothing matches. Free the result even after a failure; a zeroed one may be freed too.
bool lw_glob(const char *pattern, struct lw_glob *found);
void lw_glob_free(struct lw_glob *found);
