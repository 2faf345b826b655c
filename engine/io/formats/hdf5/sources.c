#include "io/formats/hdf5/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers.h"
#include "base/text.h"

enum {
    MOST_DEPTH = 16
};

struct check {
    struct lw_arena *arena;
    struct lw_reader *reader;
    struct lw_error *error;
    struct lw_names *checked; // sources by file and path, so that none is checked twice
    int64_t *incomplete;      // how many of them lack values that are mapped
    int depth;
};

struct source {
    const char *unwritten; // from lw_hdf5_unwritten; NULL once counted
};

// A part of a virtual dataset, and where it comes from.
struct mapping {
    const struct lw_hdf5_dataset *set;
    size_t index;
    hid_t part; // the selection in the virtual dataset
    const char *file, *path;
};

static bool check_mappings(struct check check, const struct lw_hdf5_dataset *set);

static const char *beside(struct lw_arena *arena, const char *path, const char *name)
{
    return lw_arena_format(arena, "%.*s%s", lw_path_folder_length(path), path, name);
}

static const char *vds_prefix(struct lw_arena *arena, const char *home)
{
    static const char origin[] = "${ORIGIN}";
    const char *prefix = getenv("HDF5_VDS_PREFIX");
    if (!prefix || strncmp(prefix, origin, strlen(origin)) != 0)
        return prefix ? prefix : "";
    return beside(arena, home, lw_arena_format(arena, ".%s", prefix + strlen(origin)));
}

// Searches the places that the library does, in its order. Negative if the file is not found.
static hid_t open_file(struct lw_arena *arena, const struct lw_hdf5_dataset *set, const char *name)
{
    if (strcmp(name, ".") == 0)
        return H5Iinc_ref(set->id) > 0 ? set->id : H5I_INVALID_HID;
    struct lw_hdf5_path home = lw_hdf5_file_of(set->id);
    LW_LIST(const char *) places = {0};
    if (lw_path_is_absolute(name)) {
        LW_PUSH(arena, places, name);
        name = lw_path_name(name);
    }
    for (const char *folder = vds_prefix(arena, home.text); *folder; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        LW_PUSH(arena, places, lw_arena_format(arena, "%.*s/%s", length, folder, name));
        folder += length;
    }
    LW_PUSH(arena, places, beside(arena, home.text, name));
    LW_PUSH(arena, places, name);
    LW_HDF5_LOCAL access = H5Fget_access_plist(set->hdf5->id);
    hid_t file = H5I_INVALID_HID;
    for (size_t i = 0; file < 0 && i < places.count; i++)
        file = H5Fopen(places.items[i], H5F_ACC_RDONLY, access);
    return file;
}

// A selection without limit follows the source's size.
static bool covers(const struct mapping *mapping, hid_t source)
{
    LW_HDF5_LOCAL wanted = H5Pget_virtual_srcspace(mapping->set->creation, mapping->index);
    LW_HDF5_LOCAL present = H5Dget_space(source);
    if (H5Sget_select_type(wanted) != H5S_SEL_HYPERSLABS)
        return H5Sget_select_npoints(mapping->part) <= H5Sget_simple_extent_npoints(present);
    hsize_t first[H5S_MAX_RANK], last[H5S_MAX_RANK], extents[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(present, extents, NULL);
    if (H5Sget_select_npoints(wanted) <= 0 || H5Sget_select_bounds(wanted, first, last) < 0)
        return true;
    bool fits = rank == H5Sget_simple_extent_ndims(wanted);
    for (int axis = 0; fits && axis < rank; axis++)
        fits = last[axis] < extents[axis];
    return fits;
}

static const char *remark_on(const struct check *check, const struct mapping *mapping,
                             const char *fault)
{
    return lw_arena_format(
        check->arena, "'%s' in %s is a virtual dataset, and its source '%s' in '%s' %s",
        mapping->set->path, check->reader->name, mapping->path,
        strcmp(mapping->file, ".") ? mapping->file : lw_hdf5_file_of(mapping->set->id).text, fault);
}

static bool fail_for(const struct check *check, const struct mapping *mapping, int code,
                     const char *fault)
{
    return lw_fail(check->error, code, "%s", remark_on(check, mapping, fault));
}

// A virtual dataset may map just a source's written part. The warning names the first source.
static void count_unwritten(const struct check *check, const struct mapping *mapping,
                            const struct lw_hdf5_dataset *set, struct source *source)
{
    LW_HDF5_LOCAL wanted = H5Pget_virtual_srcspace(mapping->set->creation, mapping->index);
    if (!lw_hdf5_selects_unwritten(set, wanted))
        return;
    if (++*check->incomplete == 1)
        lw_reader_warn(check->arena, check->reader, "%s",
                       remark_on(check, mapping, source->unwritten));
    source->unwritten = NULL;
}

static bool check_source(struct check check, const struct mapping *mapping)
{
    LW_HDF5_LOCAL file = open_file(check.arena, mapping->set, mapping->file);
    if (file < 0)
        return fail_for(&check, mapping, LW_CODE_FILE_NOT_FOUND,
                        "is missing or does not open; put that file beside this one, or name its "
                        "folder in HDF5_VDS_PREFIX");
    LW_HDF5_LOCAL id =
        H5Dopen2(file, lw_arena_format(check.arena, "/%s", mapping->path), H5P_DEFAULT);
    if (id < 0)
        return fail_for(&check, mapping, LW_CODE_FILE_IO,
                        lw_arena_format(check.arena, "is missing or does not open (%s)",
                                        lw_hdf5_last_error().text));
    if (!covers(mapping, id))
        return fail_for(&check, mapping, LW_CODE_END_OF_FILE, "is too small for its part");
    if (++check.depth > MOST_DEPTH)
        return fail_for(&check, mapping, LW_CODE_FILE_IO, "leads back to it, or over 16 deep");
    const char *key =
        lw_arena_format(check.arena, "%s\n%s", lw_hdf5_file_of(id).text, mapping->path);
    struct source *source = lw_names_find(check.checked, key);
    if (source && !source->unwritten)
        return true;
    LW_HDF5_LOCAL creation = H5Dget_create_plist(id);
    struct lw_hdf5_dataset set = {mapping->set->hdf5, mapping->set->path, id, creation};
    if (!source) {
        bool is_virtual = H5Pget_layout(creation) == H5D_VIRTUAL;
        if (is_virtual ? !check_mappings(check, &set)
                       : !lw_hdf5_check_stored(check.arena, &set, check.error))
            return false;
        source = LW_NEW(check.arena, struct source);
        source->unwritten = is_virtual ? NULL : lw_hdf5_unwritten(check.arena, &set);
        lw_names_add(check.checked, check.arena, key, source);
    }
    if (source->unwritten)
        count_unwritten(&check, mapping, &set, source);
    return true;
}

// In a name, %b is the number of a block and %% is a %.
static const char *name_for(struct lw_arena *arena, const char *pattern, hsize_t block)
{
    struct lw_strbuf name = {.arena = arena};
    for (const char *next = pattern; *next; next++) {
        if (next[0] == '%' && next[1] && *++next == 'b')
            lw_strbuf_format(&name, "%" PRIu64, (uint64_t)block);
        else
            lw_strbuf_append(&name, next, 1);
    }
    return lw_strbuf_text(&name);
}

// For a part that repeats without limit: how many blocks start within the dataset, at least 1.
static hsize_t count_blocks(const struct mapping *mapping)
{
    hsize_t start[H5S_MAX_RANK], stride[H5S_MAX_RANK], count[H5S_MAX_RANK], extents[H5S_MAX_RANK];
    LW_HDF5_LOCAL space = H5Dget_space(mapping->set->id);
    int rank = H5Sget_simple_extent_dims(space, extents, NULL);
    if (H5Sget_regular_hyperslab(mapping->part, start, stride, count, NULL) < 0)
        return 1;
    for (int axis = 0; axis < rank; axis++)
        if (count[axis] == H5S_UNLIMITED && extents[axis] > start[axis] && stride[axis] > 0)
            return howmany(extents[axis] - start[axis], stride[axis]);
    return 1;
}

static bool check_mapping(struct check check, struct mapping mapping)
{
    struct lw_hdf5_path file = {""};
    struct lw_hdf5_path path = {""};
    H5Pget_virtual_filename(mapping.set->creation, mapping.index, file.text, sizeof file.text - 1);
    H5Pget_virtual_dsetname(mapping.set->creation, mapping.index, path.text, sizeof path.text - 1);
    hsize_t blocks =
        strstr(file.text, "%b") || strstr(path.text, "%b") ? count_blocks(&mapping) : 1;
    for (hsize_t block = 0; block < blocks; block++) {
        mapping.file = name_for(check.arena, file.text, block);
        mapping.path = name_for(check.arena, path.text, block);
        if (!check_source(check, &mapping))
            return false;
    }
    return true;
}

// Parts with no source are usual, as between the modules of a detector.
static bool check_mappings(struct check check, const struct lw_hdf5_dataset *set)
{
    LW_HDF5_LOCAL space = H5Dget_space(set->id);
    hssize_t unmapped = H5Sget_simple_extent_npoints(space);
    size_t count = 0;
    H5Pget_virtual_count(set->creation, &count);
    for (size_t i = 0; i < count; i++) {
        LW_HDF5_LOCAL part = H5Pget_virtual_vspace(set->creation, i);
        if (!check_mapping(check, (struct mapping){set, i, .part = part}))
            return false;
        hssize_t points = H5Sget_select_npoints(part);
        unmapped = points < 0 ? 0 : MAX(unmapped - points, 0);
    }
    if (unmapped > 0 && count == 0)
        return lw_fail(check.error, LW_CODE_FILE_IO,
                       "'%s' in %s is a virtual dataset with no source, and so has no values",
                       set->path, check.reader->name);
    if (unmapped > 0 && check.depth == 0)
        lw_reader_warn(check.arena, check.reader,
                       "'%s' in %s is a virtual dataset, of which %" PRId64
                       " values have no source and read as its fill value",
                       set->path, check.reader->name, (int64_t)unmapped);
    return true;
}

bool lw_hdf5_check_virtual(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                           struct lw_reader *reader, struct lw_error *error)
{
    struct lw_names checked = {0};
    int64_t incomplete = 0;
    if (!check_mappings((struct check){arena, reader, error, &checked, .incomplete = &incomplete},
                        set))
        return false;
    if (incomplete > 1)
        lw_reader_warn(arena, reader, "%" PRId64 " of its sources are incomplete", incomplete);
    return true;
}

bool lw_hdf5_check_external(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                            struct lw_error *error)
{
    LW_HDF5_LOCAL access = H5Dget_access_plist(set->id);
    LW_HDF5_LOCAL type = H5Dget_type(set->id);
    LW_HDF5_LOCAL space = H5Dget_space(set->id);
    struct lw_hdf5_path prefix = {""};
    H5Pget_efile_prefix(access, prefix.text, sizeof prefix.text - 1);
    hsize_t left = (hsize_t)H5Sget_simple_extent_npoints(space) * H5Tget_size(type);
    for (int i = 0; left > 0 && i < H5Pget_external_count(set->creation); i++) {
        struct lw_hdf5_path name = {""};
        off_t offset = 0;
        hsize_t size = 0;
        H5Pget_external(set->creation, (unsigned)i, sizeof name.text - 1, name.text, &offset,
                        &size);
        const char *path = prefix.text[0] && !lw_path_is_absolute(name.text)
                               ? lw_arena_format(arena, "%s/%s", prefix.text, name.text)
                               : name.text;
        struct lw_stat status;
        if (!lw_path_stat(path, &status))
            return lw_fail_errno(error, errno,
                                 "cannot open '%s', which holds '%s' of %s (HDF5_EXTFILE_PREFIX "
                                 "can name its folder)",
                                 path, set->path, set->hdf5->file->name);
        size = MIN(size, left);
        left -= size;
        if (offset < 0 || status.size < offset || (hsize_t)(status.size - offset) < size)
            return lw_fail(error, LW_CODE_END_OF_FILE,
                           "'%s' in %s keeps %" PRIu64
                           " bytes in '%s', which is too short for them",
                           set->path, set->hdf5->file->name, (uint64_t)size, path);
    }
    return true;
}
