#include "io/formats/wav/internal.h"

#include <inttypes.h>

static sf_count_t on_length(void *context)
{
    const struct lw_sound *sound = context;
    return sound->file->size;
}

static sf_count_t on_tell(void *context)
{
    const struct lw_sound *sound = context;
    return sound->position;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *context)
{
    struct lw_sound *sound = context;
    int64_t origin = whence == SEEK_CUR ? sound->position : 0;
    if (whence == SEEK_END)
        origin = sound->file->size;
    int64_t position;
    if (__builtin_add_overflow(origin, offset, &position) || position < 0)
        return -1;
    sound->position = position;
    return position;
}

static void patch(const struct lw_sound *sound, unsigned char *read, sf_count_t bytes)
{
    const struct lw_riff_surplus *surplus = &sound->surplus;
    for (int i = 0; i < surplus->patch_bytes; i++) {
        int64_t at = surplus->patch_at + i - sound->position;
        if (at >= 0 && at < bytes)
            read[at] = surplus->patch[i];
    }
}

static sf_count_t on_read(void *into, sf_count_t bytes, void *context)
{
    struct lw_sound *sound = context;
    bytes = MAX(MIN(bytes, sound->file->size - sound->position), 0);
    bool read = lw_file_read(sound->file, sound->position, (size_t)bytes, into, &sound->failure);
    patch(sound, into, bytes);
    sound->failed |= !read;
    sound->position += read ? bytes : 0;
    return read ? bytes : 0;
}

bool lw_sound_check(struct lw_sound *sound, bool succeeded, struct lw_error *error)
{
    if (sound->failed) {
        sound->failed = false;
        *error = sound->failure;
        return false;
    }
    return succeeded || lw_fail(error, LW_CODE_FILE_IO, "%s is not a usable WAV file [%s]",
                                sound->file->name, sf_strerror(sound->handle));
}

bool lw_sound_open(struct lw_sound *sound, struct lw_error *error)
{
    SF_VIRTUAL_IO callbacks = {on_length, on_seek, on_read, NULL, on_tell};
    sound->surplus = lw_riff_find_surplus(sound->file);
    sound->handle = sf_open_virtual(&callbacks, SFM_READ, &sound->info, sound);
    if (sound->handle || sound->failed)
        return lw_sound_check(sound, sound->handle != NULL, error);
    struct lw_riff_fault fault = lw_riff_find_fault(sound->file);
    return lw_fail(error, LW_CODE_FILE_IO,
                   "%s is not a usable WAV file: at byte %" PRId64 ", %s [%s]", sound->file->name,
                   fault.position, fault.cause, sf_strerror(NULL));
}

void lw_sound_close(struct lw_sound *sound)
{
    if (sound->handle)
        sf_close(sound->handle);
    sound->handle = NULL;
}
