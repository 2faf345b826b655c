#include "mpi/spool.h"

#include <errno.h>
#include <stdlib.h>

#include "os/path.h"
#include "run/streams.h"

enum {
    PARCEL_BYTES = 4 << 20
};

struct spooled_write {
    struct lw_spool *spool;
    size_t step, item_bytes;
};

static bool fail(struct lw_spool *spool, struct lw_error *error)
{
    spool->has_failed = true;
    return lw_fail_errno(error, errno, "cannot keep this rank's output in '%s' (TMPDIR)",
                         lw_temporary_folder());
}

static bool create(struct lw_spool *spool)
{
    char path[PATH_MAX];
    int descriptor = lw_fd_open_temporary(path);
    if (descriptor < 0)
        return false;
    spool->file = fdopen(descriptor, "w+");
    if (!spool->file)
        lw_fd_close(descriptor);
    return spool->file != NULL;
}

static bool put(FILE *file, const void *bytes, size_t count)
{
    return count == 0 || fwrite(bytes, count, 1, file) == 1;
}

static bool write_record(void *state, int64_t first, int64_t count, const void *from,
                         struct lw_error *error)
{
    static const char padding[alignof(struct lw_spool_record)];
    const struct spooled_write *spooled_write = state;
    struct lw_spool *spool = spooled_write->spool;
    size_t bytes = (size_t)count * spooled_write->item_bytes;
    size_t padded = roundup(bytes, sizeof padding);
    struct lw_spool_record record = {(int64_t)spooled_write->step, first, count, (int64_t)padded};
    return ((spool->file || create(spool)) && put(spool->file, &record, sizeof record) &&
            put(spool->file, from, bytes) && put(spool->file, padding, padded - bytes)) ||
           fail(spool, error);
}

struct lw_sink lw_spool_sink(struct lw_arena *arena, struct lw_spool *spool,
                             const struct lw_instruction *write)
{
    struct spooled_write spooled_write = {spool, write->step->index, write->inputs[0]->bytes};
    struct lw_sink sink = lw_null_sink();
    sink.settings = lw_arena_copy(arena, &spooled_write, sizeof spooled_write);
    sink.write = write_record;
    return sink;
}

bool lw_spool_rewind(struct lw_spool *spool, struct lw_error *error)
{
    return !spool->file || spool->has_failed || fseek(spool->file, 0, SEEK_SET) == 0 ||
           fail(spool, error);
}

bool lw_parcel_reserve(struct lw_parcel *parcel, size_t capacity)
{
    if (capacity <= parcel->capacity)
        return true;
    capacity = MAX(capacity, (size_t)2 * PARCEL_BYTES);
    char *bytes = realloc(parcel->bytes, capacity);
    if (bytes)
        *parcel = (struct lw_parcel){bytes, parcel->count, capacity};
    return bytes != NULL;
}

bool lw_spool_read(struct lw_spool *spool, struct lw_parcel *parcel, struct lw_error *error)
{
    parcel->count = 0;
    if (!spool->file || spool->has_failed)
        return true;
    struct lw_spool_record record;
    while (parcel->count < PARCEL_BYTES && fread(&record, sizeof record, 1, spool->file) == 1) {
        size_t bytes = (size_t)record.bytes;
        if (!lw_parcel_reserve(parcel, parcel->count + sizeof record + bytes))
            return lw_fail_memory(error);
        struct lw_spool_record *place = (struct lw_spool_record *)(parcel->bytes + parcel->count);
        *place = record;
        if (fread(place + 1, 1, bytes, spool->file) != bytes)
            return fail(spool, error);
        parcel->count += sizeof record + bytes;
    }
    return !ferror(spool->file) || fail(spool, error);
}

void lw_spool_close(struct lw_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    *spool = (struct lw_spool){0};
}
