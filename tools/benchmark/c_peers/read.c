// A cached file read into a ring of pinned memory on all cores, with the device idle.
#include <err.h>
#include <stdlib.h>

#include "base/pool.h"
#include "os/resources.h"
#include "peer.h"

enum {
    RING_BLOCKS = 4,
    PIECES_IN_A_BLOCK = 32
};

struct reading {
    int file;
    char *ring;
    size_t ring_bytes, piece_bytes;
};

static void read_piece(void *context, size_t index)
{
    const struct reading *reading = context;
    size_t offset = index * reading->piece_bytes;
    read_exactly(reading->file, reading->ring + offset % reading->ring_bytes, reading->piece_bytes,
                 offset);
}

static double run(char **arguments)
{
    size_t block_bytes = (size_t)parse_size(arguments[1]);
    size_t blocks = (size_t)parse_size(arguments[2]);
    if (block_bytes % PIECES_IN_A_BLOCK != 0)
        errx(EXIT_FAILURE, "the bytes of a block must be a multiple of %d", PIECES_IN_A_BLOCK);
    struct reading reading = {
        .file = open_input(arguments[0]),
        .ring = pinned_memory(RING_BLOCKS * block_bytes),
        .ring_bytes = RING_BLOCKS * block_bytes,
        .piece_bytes = block_bytes / PIECES_IN_A_BLOCK,
    };
    struct lw_error error = {0};
    struct lw_pool *pool = lw_pool_create(lw_core_count() - 1, &error);
    if (!pool)
        errx(EXIT_FAILURE, "cannot start the reading threads");

    double start = seconds_when_idle();
    lw_pool_for(pool, blocks * PIECES_IN_A_BLOCK, read_piece, &reading);
    double seconds = seconds_when_idle() - start;
    lw_pool_destroy(pool);
    return seconds;
}

const struct peer peer_read = {"read", "INPUT BLOCK_BYTES BLOCKS", 3, run};
