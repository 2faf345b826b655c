#include "io/formats/hdf5/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

enum {
    // A kill can tear a write where it crosses a page, so nodes of the chunk index start on a page.
    PAGE_BYTES = LW_TEAR_BYTES,
    SMALLEST_NODE_BYTES = 2048,
    NODE_LEVEL_OFFSET = 5,
    PRIVATE_DRIVER_NUMBER = 511,
};

struct lw_hdf5_change {
    struct lw_hdf5_change *next;
    int write_order;
    int64_t position;
    size_t size;
    uint8_t bytes[];
};

// The library opens the targets of external links and virtual datasets with the same driver. It
// reads a source that does not open as zeros, and there may be more sources than descriptors, so a
// linked file is open only while it is read.
struct handle {
    H5FD_t base;
    struct lw_hdf5_file *owner;
    struct lw_file *file; // the owner's, or `linked`
    struct lw_file linked;
    char *linked_path; // absolute, or NULL for the owner's file
    haddr_t end;       // of the space that the library has allocated
};

static const char *path_of(const struct lw_file *file)
{
    return file->path ? file->path : file->name;
}

static bool find_linked(struct handle *handle, const char *path)
{
    struct lw_stat status;
    char resolved[PATH_MAX];
    handle->linked_path = lw_path_resolve(path, resolved) ? strdup(resolved) : NULL;
    if (!handle->linked_path || !lw_path_stat(path, &status) || status.kind != LW_FILE_REGULAR)
        return false;
    handle->linked =
        (struct lw_file){.name = "a file that it links to", .descriptor = -1, .size = status.size};
    return true;
}

static bool read_file(struct handle *handle, int64_t position, size_t size, void *into,
                      struct lw_error *error)
{
    if (!handle->linked_path)
        return lw_file_read(handle->file, position, size, into, error);
    handle->linked.descriptor = lw_fd_open(handle->linked_path, LW_OPEN_READ);
    bool read = handle->linked.descriptor >= 0
                    ? lw_file_read(&handle->linked, position, size, into, error)
                    : lw_fail_errno(error, errno, "cannot open '%s'", handle->linked_path);
    lw_file_close(&handle->linked);
    return read;
}

static herr_t close_handle(H5FD_t *base)
{
    free(((struct handle *)base)->linked_path);
    free(base);
    return 0;
}

// The library shares its state among handles that compare equal, as for one source of many parts.
static int compare_handles(const H5FD_t *first, const H5FD_t *second)
{
    const struct handle *a = (const struct handle *)first;
    const struct handle *b = (const struct handle *)second;
    if (a->owner == b->owner && a->linked_path && b->linked_path)
        return strcmp(a->linked_path, b->linked_path);
    return (a > b) - (a < b);
}

static H5FD_t *open_handle(const char *path, unsigned flags, hid_t access, haddr_t largest)
{
    (void)largest;
    struct lw_hdf5_file *const *owner = H5Pget_driver_info(access);
    struct handle *handle = owner ? malloc(sizeof *handle) : NULL;
    if (owner && !handle)
        (void)lw_fail_memory(&(*owner)->failure);
    if (!handle)
        return NULL;
    *handle = (struct handle){.owner = *owner, .file = (*owner)->file};
    if (strcmp(path, path_of(handle->file)) == 0)
        return &handle->base;
    handle->file = &handle->linked;
    if (!(flags & H5F_ACC_RDWR) && find_linked(handle, path))
        return &handle->base;
    close_handle(&handle->base);
    return NULL;
}

// What the library hands to `open_handle` for a linked file.
static void *copy_owner(H5FD_t *base)
{
    struct lw_hdf5_file **owner = H5allocate_memory(sizeof *owner, false);
    if (owner)
        *owner = ((struct handle *)base)->owner;
    return owner;
}

static herr_t tell_features(const H5FD_t *base, unsigned long *flags)
{
    (void)base;
    *flags = H5FD_FEAT_DATA_SIEVE;
    return 0;
}

static haddr_t get_end(const H5FD_t *base, H5FD_mem_t type)
{
    (void)type;
    return ((const struct handle *)base)->end;
}

static herr_t set_end(H5FD_t *base, H5FD_mem_t type, haddr_t end)
{
    (void)type;
    ((struct handle *)base)->end = end;
    return 0;
}

// Keeps a small allocation within one page. The library itself aligns larger ones to a page.
static haddr_t allocate(H5FD_t *base, H5FD_mem_t type, hid_t transfer, hsize_t size)
{
    (void)type;
    (void)transfer;
    struct handle *handle = (struct handle *)base;
    bool is_parted = size < SMALLEST_NODE_BYTES && handle->end % PAGE_BYTES + size > PAGE_BYTES;
    haddr_t start = is_parted ? roundup(handle->end, PAGE_BYTES) : handle->end;
    handle->end = start + size;
    return start;
}

static haddr_t get_size(const H5FD_t *base, H5FD_mem_t type)
{
    (void)type;
    return (haddr_t)((const struct handle *)base)->file->size;
}

// Copies what the two ranges of the file have in common.
static void overlay(int64_t from_position, size_t from_size, const uint8_t *from,
                    int64_t into_position, size_t into_size, uint8_t *into)
{
    int64_t begin = MAX(from_position, into_position);
    int64_t end = MIN(from_position + (int64_t)from_size, into_position + (int64_t)into_size);
    if (begin < end)
        memcpy(into + (begin - into_position), from + (begin - from_position),
               (size_t)(end - begin));
}

// Space that was allocated but never written reads as zeros.
static herr_t read_bytes(H5FD_t *base, H5FD_mem_t type, hid_t transfer, haddr_t address,
                         size_t size, void *into)
{
    (void)transfer;
    struct handle *handle = (struct handle *)base;
    size_t present = MIN(size, get_size(base, type) - MIN(address, get_size(base, type)));
    struct lw_error error;
    if (!read_file(handle, (int64_t)address, present, into, &error)) {
        handle->owner->failure = error;
        return -1;
    }
    memset((char *)into + present, 0, size - present);
    for (const struct lw_hdf5_change *held = handle->owner->changes; held; held = held->next)
        overlay(held->position, held->size, held->bytes, (int64_t)address, size, into);
    return 0;
}

// Each change must leave a valid file. First the superblock admits the new space. Then the index
// takes in the new chunks from its root down, since a node that was split gives up entries. Last,
// the headers change, from the file's end back: an object was made before the tables that it refers
// to, and the data's shape must not outgrow the tables that label it.
static int write_order_of(H5FD_mem_t type, size_t size, const uint8_t *bytes)
{
    if (type == H5FD_MEM_SUPER)
        return INT_MAX;
    if (type == H5FD_MEM_BTREE && size > NODE_LEVEL_OFFSET)
        return 1 + bytes[NODE_LEVEL_OFFSET];
    return type == H5FD_MEM_OHDR ? -1 : 0;
}

static bool hold_back(struct lw_hdf5_file *hdf5, H5FD_mem_t type, int64_t position, size_t size,
                      const uint8_t *bytes)
{
    struct lw_hdf5_change *change = malloc(sizeof *change + size);
    if (!change)
        return lw_fail_memory(&hdf5->failure);
    *change = (struct lw_hdf5_change){
        .write_order = write_order_of(type, size, bytes), .position = position, .size = size};
    memcpy(change->bytes, bytes, size);
    struct lw_hdf5_change **place = &hdf5->changes;
    while (*place && ((*place)->write_order > change->write_order ||
                      ((*place)->write_order == change->write_order &&
                       (type != H5FD_MEM_OHDR || (*place)->position >= position))))
        place = &(*place)->next;
    change->next = *place;
    *place = change;
    return true;
}

static herr_t write_bytes(H5FD_t *base, H5FD_mem_t type, hid_t transfer, haddr_t address,
                          size_t size, const void *from)
{
    (void)transfer;
    struct lw_hdf5_file *hdf5 = ((struct handle *)base)->owner;
    int64_t position = (int64_t)address;
    if (hdf5->failure.code)
        return 0;
    for (struct lw_hdf5_change *held = hdf5->changes; held; held = held->next)
        overlay(position, size, from, held->position, held->size, held->bytes);
    if (type != H5FD_MEM_DRAW && position < hdf5->committed_size)
        hold_back(hdf5, type, position, size, from);
    else
        lw_file_write(hdf5->file, position, size, from, &hdf5->failure);
    return 0;
}

// A file shorter than its allocated space would not open.
static herr_t fill_space(H5FD_t *base, hid_t transfer, hbool_t closing)
{
    (void)transfer;
    (void)closing;
    struct handle *handle = (struct handle *)base;
    struct lw_hdf5_file *hdf5 = handle->owner;
    if (!hdf5->failure.code && (int64_t)handle->end > handle->file->size)
        lw_file_write(handle->file, (int64_t)handle->end - 1, 1, "", &hdf5->failure);
    return 0;
}

static const H5FD_class_t driver_class = {
#ifdef H5FD_CLASS_VERSION
    .version = H5FD_CLASS_VERSION,
    .value = PRIVATE_DRIVER_NUMBER,
#endif
    .name = "labwire",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_STRONG,
    .fapl_size = sizeof(struct lw_hdf5_file *),
    .fapl_get = copy_owner,
    .open = open_handle,
    .close = close_handle,
    .cmp = compare_handles,
    .query = tell_features,
    .alloc = allocate,
    .get_eoa = get_end,
    .set_eoa = set_end,
    .get_eof = get_size,
    .read = read_bytes,
    .write = write_bytes,
    .truncate = fill_space,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

static bool settle(struct lw_hdf5_file *hdf5, struct lw_error *error)
{
    if (hdf5->failure.code && hdf5->file->size > hdf5->committed_size)
        lw_file_truncate(hdf5->file, hdf5->committed_size);
    hdf5->committed_size = hdf5->file->size;
    while (hdf5->changes) {
        struct lw_hdf5_change *change = hdf5->changes;
        if (!hdf5->failure.code)
            lw_file_write(hdf5->file, change->position, change->size, change->bytes,
                          &hdf5->failure);
        hdf5->changes = change->next;
        free(change);
    }
    if (hdf5->failure.code)
        *error = hdf5->failure;
    return !hdf5->failure.code;
}

bool lw_hdf5_fail(struct lw_hdf5_file *hdf5, const char *action, struct lw_error *error)
{
    struct lw_phrase lack = lw_hdf5_unsupported();
    if (!hdf5->failure.code)
        lw_error_set(&hdf5->failure, LW_CODE_FILE_IO, "cannot %s %s as HDF5%s%s (%s)", action,
                     hdf5->file->name, lack.text[0] ? ": it " : "", lack.text,
                     lw_hdf5_last_error().text);
    settle(hdf5, error);
    return false;
}

bool lw_hdf5_fail_to_read(struct lw_hdf5_file *hdf5, const char *what, struct lw_error *error)
{
    struct lw_phrase lack = lw_hdf5_unsupported();
    if (!hdf5->failure.code)
        return lw_fail(error, LW_CODE_FILE_IO, "cannot read %s in %s: it %s (%s)", what,
                       hdf5->file->name, lack.text[0] ? lack.text : "is damaged",
                       lw_hdf5_last_error().text);
    *error = hdf5->failure;
    hdf5->failure.code = 0;
    return false;
}

// The format of version 1.8 has room for any number of channel names, and unlike later ones it does
// not mark a file as unusable while it is being written.
bool lw_hdf5_open(struct lw_hdf5_file *hdf5, struct lw_file *file, enum lw_hdf5_mode mode,
                  struct lw_error *error)
{
    *hdf5 = (struct lw_hdf5_file){
        .driver = H5FDregister(&driver_class), .file = file, .committed_size = file->size};
    LW_HDF5_LOCAL access = H5Pcreate(H5P_FILE_ACCESS);
    bool ready = H5Pset_driver(access, hdf5->driver, &hdf5) >= 0 &&
                 H5Pset_alignment(access, SMALLEST_NODE_BYTES, PAGE_BYTES) >= 0;
    if (ready && mode != LW_HDF5_CREATE)
        hdf5->id =
            H5Fopen(path_of(file), mode == LW_HDF5_READ ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access);
    else if (ready && H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18) >= 0)
        hdf5->id = H5Fcreate(path_of(file), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    return hdf5->id > 0 || lw_hdf5_fail(hdf5, mode == LW_HDF5_READ ? "read" : "write", error);
}

bool lw_hdf5_commit(struct lw_hdf5_file *hdf5, struct lw_error *error)
{
    return H5Fflush(hdf5->id, H5F_SCOPE_LOCAL) >= 0 ? settle(hdf5, error)
                                                    : lw_hdf5_fail(hdf5, "write", error);
}

bool lw_hdf5_close(struct lw_hdf5_file *hdf5, struct lw_error *error)
{
    if (!hdf5->file)
        return true;
    bool closed = hdf5->id <= 0 || H5Fclose(hdf5->id) >= 0 ? settle(hdf5, error)
                                                           : lw_hdf5_fail(hdf5, "write", error);
    H5FDunregister(hdf5->driver);
    *hdf5 = (struct lw_hdf5_file){0};
    return closed;
}
