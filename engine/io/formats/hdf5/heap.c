#include "io/formats/hdf5/internal.h"

#include <stdlib.h>
#include <string.h>

// A reference is a string's length, its heap's address, and its index there. A heap and each of its
// objects start with 8 bytes and a size, and are padded to a multiple of 8.
enum {
    LENGTH_BYTES = 4,
    INDEX_BYTES = 4,
    PREFIX_BYTES = 8,
    ALIGNMENT = 8,
    LONGEST_NUMBER = 8,
    MOST_OBJECTS = 1 << 16,
};

#define REFERENCE_TAG "labwire heap reference"

struct heaps {
    const struct lw_file *file;
    hsize_t base; // where addresses count from
    size_t address_bytes, size_bytes;
    uint64_t address;            // of the heap that `sizes` describes, or 0
    int64_t sizes[MOST_OBJECTS]; // by index; -1 where there is no object
};

static uint64_t number_at(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    while (size-- > 0)
        number = number << CHAR_BIT | bytes[size];
    return number;
}

// Returns the size that follows the prefix, or UINT64_MAX on failure.
static uint64_t read_header(const struct heaps *heaps, uint64_t position, uint8_t *header)
{
    struct lw_error ignored;
    return position < (uint64_t)heaps->file->size &&
                   lw_file_read(heaps->file, (int64_t)position, PREFIX_BYTES + heaps->size_bytes,
                                header, &ignored)
               ? number_at(header + PREFIX_BYTES, heaps->size_bytes)
               : UINT64_MAX;
}

// Object 0 is the free space, and its size includes its header.
static bool scan_heap(struct heaps *heaps, uint64_t address)
{
    uint8_t header[PREFIX_BYTES + LONGEST_NUMBER];
    uint64_t header_bytes = roundup(PREFIX_BYTES + heaps->size_bytes, ALIGNMENT);
    uint64_t start = heaps->base + address;
    uint64_t size = read_header(heaps, start, header);
    if (size == UINT64_MAX || size > (uint64_t)heaps->file->size - start ||
        memcmp(header, "GCOL", strlen("GCOL")) != 0)
        return false;
    memset(heaps->sizes, -1, sizeof heaps->sizes);
    for (uint64_t at = header_bytes; at + header_bytes <= size;) {
        uint64_t own = read_header(heaps, start + at, header);
        if (own > size - at)
            return false;
        uint64_t index = number_at(header, sizeof(uint16_t));
        uint64_t taken = index ? header_bytes + roundup(own, ALIGNMENT) : own;
        if (taken < header_bytes || taken > size - at)
            return false;
        heaps->sizes[index] = index ? (int64_t)own : -1;
        at += taken;
    }
    heaps->address = address;
    return true;
}

static bool is_sound(struct heaps *heaps, const uint8_t *reference)
{
    uint64_t address = number_at(reference + LENGTH_BYTES, heaps->address_bytes);
    uint64_t index = number_at(reference + LENGTH_BYTES + heaps->address_bytes, INDEX_BYTES);
    if (address == 0)
        return true;
    return (address == heaps->address || scan_heap(heaps, address)) && index < MOST_OBJECTS &&
           heaps->sizes[index] == (int64_t)number_at(reference, LENGTH_BYTES);
}

// The library shows the raw references only to a type conversion. This one leaves them as they are.
static herr_t keep_references(hid_t from, hid_t to, H5T_cdata_t *conversion, size_t count,
                              size_t stride, size_t other_stride, void *values, void *other,
                              hid_t transfer)
{
    (void)count, (void)stride, (void)other_stride, (void)values, (void)other, (void)transfer;
    return conversion->command != H5T_CONV_INIT || H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
}

static bool read_references(hid_t attribute, size_t reference_bytes, void *into)
{
    LW_HDF5_LOCAL text = H5Aget_type(attribute);
    LW_HDF5_LOCAL reference = H5Tcreate(H5T_OPAQUE, reference_bytes);
    if (H5Tset_tag(reference, REFERENCE_TAG) < 0 ||
        H5Tregister(H5T_PERS_SOFT, REFERENCE_TAG, text, reference, keep_references) < 0)
        return false;
    bool read = H5Aread(attribute, reference, into) >= 0;
    H5Tunregister(H5T_PERS_SOFT, REFERENCE_TAG, H5I_INVALID_HID, H5I_INVALID_HID, keep_references);
    return read;
}

static bool check_references(struct lw_hdf5_file *hdf5, struct heaps *heaps, hid_t attribute,
                             size_t count)
{
    size_t each = LENGTH_BYTES + heaps->address_bytes + INDEX_BYTES;
    uint8_t *references = calloc(count, each);
    bool sound = references && read_references(attribute, each, references);
    for (size_t i = 0; sound && i < count; i++) {
        const uint8_t *reference = references + i * each;
        sound = is_sound(heaps, reference);
        if (!sound)
            hdf5->damaged_heap =
                heaps->base + number_at(reference + LENGTH_BYTES, heaps->address_bytes);
    }
    free(references);
    return sound;
}

bool lw_hdf5_strings_are_sound(struct lw_hdf5_file *hdf5, hid_t attribute, int64_t count)
{
    if (!lw_hdf5_share_a_file(hdf5->id, attribute))
        return true;
    struct heaps *heaps = malloc(sizeof *heaps);
    if (!heaps)
        return false;
    heaps->file = hdf5->file;
    heaps->address = 0;
    LW_HDF5_LOCAL creation = H5Fget_create_plist(hdf5->id);
    bool sound = H5Pget_userblock(creation, &heaps->base) >= 0 &&
                 H5Pget_sizes(creation, &heaps->address_bytes, &heaps->size_bytes) >= 0 &&
                 MAX(heaps->address_bytes, heaps->size_bytes) <= LONGEST_NUMBER &&
                 check_references(hdf5, heaps, attribute, (size_t)count);
    free(heaps);
    return sound;
}
