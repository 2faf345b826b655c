#include "io/formats/hdf5/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

static bool check_signature(const struct lw_file *file, struct lw_error *error)
{
    static const struct {
        const char *start, *verdict;
    } others[] = {
        {"MATLAB", "is a MAT file from before 7.3; set 'format: mat'"},
        {"CDF", "is classic netCDF; convert it with 'nccopy -k nc4'"},
        {"\x0E\x03\x13\x01", "is HDF4; convert it with h4toh5"},
    };
    if (lw_hdf5_has_signature(file))
        return true;
    char start[8] = "";
    struct lw_error too_short;
    lw_file_read(file, 0, sizeof start, start, &too_short);
    const char *verdict = "lacks the signature at byte 0";
    for (size_t i = 0; i < LW_COUNT(others); i++)
        if (memcmp(start, others[i].start, strlen(others[i].start)) == 0)
            verdict = others[i].verdict;
    return lw_fail(error, LW_CODE_FILE_IO, "%s is no HDF5 file: it %s", file->name, verdict);
}

struct input {
    struct lw_hdf5_file hdf5;
    struct lw_file file;
};

static void close_input(void *object)
{
    struct input *input = object;
    struct lw_error ignored; // nothing was written
    lw_hdf5_lock(input->file.name);
    lw_hdf5_close(&input->hdf5, &ignored);
    lw_hdf5_unlock();
}

struct lw_hdf5_file *lw_hdf5_open_input(struct lw_arena *arena, const struct lw_file *file,
                                        struct lw_error *error)
{
    if (!check_signature(file, error))
        return NULL;
    struct input *input = LW_NEW(arena, struct input);
    input->file = *file;
    lw_arena_defer(arena, close_input, input);
    lw_hdf5_lock(input->file.name);
    bool opened = lw_hdf5_open(&input->hdf5, &input->file, LW_HDF5_READ, error);
    lw_hdf5_unlock();
    return opened ? &input->hdf5 : NULL;
}

// MATLAB stores text as integers, and objects as integers that refer to them.
bool lw_hdf5_holds_numbers(struct lw_hdf5_file *hdf5, hid_t dataset, const char **noun)
{
    struct lw_storage storage;
    LW_HDF5_LOCAL in_file = H5Dget_type(dataset);
    LW_HDF5_LOCAL in_memory = lw_hdf5_memory_type(in_file, &storage);
    *noun = NULL;
    if (in_memory < 0)
        *noun = lw_hdf5_type_noun(in_file);
    else if (strcmp(lw_hdf5_word(hdf5, dataset, "MATLAB_class").text, "char") == 0)
        *noun = "text";
    else if (H5Aexists(dataset, "MATLAB_object_decode") > 0)
        *noun = "a MATLAB object";
    return !*noun;
}

struct listing {
    struct lw_hdf5_file *hdf5;
    bool numbers_only;
    FILE *paths; // each ends in a NUL; not the arena, whose longjmp would cross libhdf5
    struct lw_hdf5_path sparse; // the latest sparse matrix, with a slash
};

// MATLAB keeps the parts of cells under "#refs#". Labwire's tables are only labels of its data.
static bool is_hidden(const struct listing *listing, const char *path)
{
    const char *const folders[] = {"#refs#", "#subsystem#", listing->sparse.text};
    for (size_t i = 0; i < LW_COUNT(folders); i++)
        if (folders[i][0] && strncmp(path, folders[i], strlen(folders[i])) == 0)
            return true;
    return lw_hdf5_is_table_path(path);
}

// Soft links only repeat what the hard ones reach. An object that does not open may be the
// measurement, so it is listed, lest another dataset be taken for the only one.
static herr_t visit_link(hid_t root, const char *path, const H5L_info_t *link, void *context)
{
    struct listing *listing = context;
    if (link->type == H5L_TYPE_SOFT || is_hidden(listing, path))
        return 0;
    LW_HDF5_LOCAL object = H5Oopen(root, path, H5P_DEFAULT);
    const char *noun;
    if (object >= 0 && lw_hdf5_is_sparse(object))
        snprintf(listing->sparse.text, sizeof listing->sparse.text, "%s/", path);
    else if (object >= 0 &&
             (H5Iget_type(object) != H5I_DATASET ||
              (listing->numbers_only && !lw_hdf5_holds_numbers(listing->hdf5, object, &noun))))
        return 0;
    return fprintf(listing->paths, "/%s%c", path, 0) < 0 ? -1 : 0;
}

bool lw_hdf5_find_datasets(struct lw_arena *arena, struct lw_hdf5_file *hdf5, bool numbers_only,
                           struct lw_contents *contents, struct lw_error *error)
{
    char *paths = NULL;
    size_t size = 0;
    struct listing listing = {hdf5, numbers_only, .paths = open_memstream(&paths, &size)};
    if (!listing.paths)
        return lw_fail_memory(error);
    bool visited = H5Lvisit(hdf5->id, H5_INDEX_NAME, H5_ITER_INC, visit_link, &listing) >= 0 ||
                   lw_hdf5_fail(hdf5, "read", error);
    bool complete = fclose(listing.paths) == 0 || lw_fail_memory(error);
    lw_arena_defer(arena, free, paths);
    contents->key = "dataset";
    for (size_t at = 0; visited && complete && at < size; at += strlen(paths + at) + 1)
        LW_PUSH(arena, contents->parts, (struct lw_part){.name = paths + at});
    return visited && complete;
}

// A graph is UTF-8, so it names a dataset whose name is not UTF-8 in the way that messages show it.
static const char *stored_name(struct lw_arena *arena, struct lw_hdf5_file *hdf5, const char *typed)
{
    struct lw_contents contents = {0};
    struct lw_error ignored; // opening the dataset meets the same trouble
    if (!strstr(typed, LW_REPLACEMENT_CHARACTER) ||
        !lw_hdf5_find_datasets(arena, hdf5, false, &contents, &ignored))
        return typed;
    const char *found = NULL;
    LW_EACH (part, contents.parts) {
        if (strcmp(lw_dataset_shown(arena, part) + 1, typed + (typed[0] == '/')) != 0)
            continue;
        if (found)
            return typed;
        found = part->name;
    }
    return found ? found : typed;
}

static const char *only_dataset(struct lw_arena *arena, struct lw_hdf5_file *hdf5,
                                struct lw_error *error)
{
    struct lw_contents contents = {0};
    if (!lw_hdf5_find_datasets(arena, hdf5, true, &contents, error) ||
        (contents.parts.count == 0 && !lw_hdf5_find_datasets(arena, hdf5, false, &contents, error)))
        return NULL;
    return lw_dataset_only(arena, &contents, hdf5->file->name, error);
}

static void explain_absence(struct lw_arena *arena, struct lw_hdf5_file *hdf5, const char *path,
                            bool is_group, struct lw_error *error)
{
    struct lw_contents contents = {0};
    H5L_info_t link;
    if (is_group || H5Lget_info(hdf5->id, path, &link, H5P_DEFAULT) < 0) {
        if (lw_hdf5_find_datasets(arena, hdf5, true, &contents, error))
            lw_error_set(error, LW_CODE_BAD_ARGUMENT, "%s has no dataset '%s'%s; %s",
                         hdf5->file->name, path, is_group ? ", only a group of that name" : "",
                         lw_dataset_suggestion(arena, &contents, path));
        return;
    }
    LW_HDF5_LOCAL target = H5Oopen(hdf5->id, path, H5P_DEFAULT); // for the library's reason
    if (target >= 0 || link.type == H5L_TYPE_HARD || lw_hdf5_unsupported().text[0])
        lw_hdf5_fail_to_read(hdf5, lw_arena_format(arena, "'%s'", path), error);
    else
        lw_error_set(error, LW_CODE_FILE_IO,
                     "'%s' in %s is a link whose target is missing, or is damaged (%s)", path,
                     hdf5->file->name, lw_hdf5_last_error().text);
}

// The reader asks for whole chunks and caches them, so the library's chunk cache is turned off.
hid_t lw_hdf5_choose_dataset(struct lw_arena *arena, struct lw_hdf5_file *hdf5, const char **path,
                             struct lw_error *error)
{
    *path = *path ? stored_name(arena, hdf5, *path) : only_dataset(arena, hdf5, error);
    if (!*path)
        return H5I_INVALID_HID;
    LW_HDF5_LOCAL access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
    hid_t dataset = H5Dopen2(hdf5->id, *path, access);
    if (dataset >= 0)
        return dataset;
    LW_HDF5_LOCAL other = H5Oopen(hdf5->id, *path, H5P_DEFAULT);
    if (other >= 0 && lw_hdf5_is_sparse(other) && H5Iinc_ref(other) > 0)
        return other;
    explain_absence(arena, hdf5, *path, other >= 0, error);
    return H5I_INVALID_HID;
}
