#include "io/formats/tiff/internal.h"

#include <inttypes.h>
#include <stdio.h>

// These two return 1 to keep the message from the process's own handlers, which print.
static int on_error(TIFF *handle, void *context, const char *module, const char *format,
                    va_list arguments)
{
    (void)handle;
    (void)module;
    struct lw_phrase *first_error = &((struct lw_tiff *)context)->first_error;
    if (!first_error->text[0])
        vsnprintf(first_error->text, sizeof first_error->text, format, arguments);
    return 1;
}

static int on_warning(TIFF *handle, void *context, const char *module, const char *format,
                      va_list arguments)
{
    (void)handle;
    (void)context;
    (void)module;
    (void)format;
    (void)arguments;
    return 1;
}

static toff_t size_of(thandle_t context)
{
    return (toff_t)((const struct lw_tiff *)context)->file->size;
}

static tmsize_t read_bytes(thandle_t context, void *into, tmsize_t wanted)
{
    struct lw_tiff *tiff = context;
    size_t bytes = MIN((size_t)wanted, size_of(tiff) - MIN(tiff->position, size_of(tiff)));
    struct lw_error error;
    if (!lw_file_read(tiff->file, (int64_t)tiff->position, bytes, into, &error)) {
        lw_phrase_add(&tiff->first_error, "%s", error.message);
        return -1;
    }
    tiff->position += bytes;
    return (tmsize_t)bytes;
}

static tmsize_t write_nothing(thandle_t context, void *from, tmsize_t bytes)
{
    (void)context;
    (void)from;
    (void)bytes;
    return -1;
}

static toff_t seek(thandle_t context, toff_t offset, int whence)
{
    struct lw_tiff *tiff = context;
    tiff->position = offset + (whence == SEEK_CUR   ? tiff->position
                               : whence == SEEK_END ? size_of(tiff)
                                                    : 0);
    return tiff->position;
}

static int leave_open(thandle_t context)
{
    (void)context;
    return 0;
}

bool lw_tiff_open(struct lw_tiff *tiff, const struct lw_file *file, struct lw_error *error)
{
    *tiff = (struct lw_tiff){.file = file};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return lw_fail_memory(error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, tiff);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, tiff);
    tiff->handle = TIFFClientOpenExt("TIFF", "rm", tiff, read_bytes, write_nothing, seek,
                                     leave_open, size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (tiff->handle)
        return true;
    if (!tiff->first_error.text[0])
        return lw_fail(error, LW_CODE_END_OF_FILE, "%s holds no image", file->name);
    return lw_fail(error, LW_CODE_FILE_IO,
                   "%s is no TIFF file, or is damaged before byte %" PRIu64 " (%s)", file->name,
                   tiff->position, tiff->first_error.text);
}

void lw_tiff_close(void *tiff)
{
    TIFF *handle = ((struct lw_tiff *)tiff)->handle;
    if (handle)
        TIFFClose(handle);
}

bool lw_tiff_fail(const struct lw_tiff *tiff, int64_t page, struct lw_error *error)
{
    return lw_fail(error, LW_CODE_FILE_IO,
                   "page %" PRId64 " of %s is damaged before byte %" PRIu64 " (%s)", page,
                   tiff->file->name, tiff->position,
                   tiff->first_error.text[0] ? tiff->first_error.text : "too little data");
}
