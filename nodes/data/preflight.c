#include "nodes/data/preflight.h"

#include <inttypes.h>

#include "node/numbered.h"
#include "nodes/data/data.h"

static bool probe(const struct lw_destination *destination, struct lw_error *error)
{
    struct lw_companion companion;
    return lw_output_probe(destination, error) &&
           (!destination->companion_extension || (lw_companion_of(destination, &companion, error) &&
                                                  lw_output_probe(&companion.destination, error)));
}

static bool probe_iteration(const struct lw_writing *writing, int64_t iteration,
                            struct lw_error *error)
{
    struct lw_numbered_path numbered;
    struct lw_destination destination = writing->destination;
    return lw_destination_aim(&destination, &writing->paths, iteration, &numbered, error) &&
           probe(&destination, error);
}

// The least iteration that something in the folder stands in the way of, or -1.
static int64_t first_obstructed(struct lw_infer *infer, const struct lw_writing *writing,
                                struct lw_error *error)
{
    lw_iteration_list named = lw_listings_match(infer->listings, infer->arena, &writing->paths);
    int64_t first = -1;
    LW_EACH (iteration, named)
        if ((first < 0 || *iteration < first) && !probe_iteration(writing, *iteration, error))
            first = *iteration;
    return first;
}

static void foresee_appending(struct lw_infer *infer, const struct lw_writing *writing)
{
    struct lw_error error;
    int64_t unfinished;
    if (!lw_writer_can_append(infer->arena, writing, &unfinished, &error))
        lw_infer_failure(infer, "exists", &error);
    else if (unfinished > 0)
        lw_infer_warning(infer, "exists",
                         "%s ends in %" PRId64
                         " bytes that an interrupted run did not finish; they will be dropped",
                         writing->destination.name, unfinished);
}

void lw_foresee(struct lw_infer *infer, const struct lw_writing *writing)
{
    struct lw_error error;
    if (!probe(&writing->destination, &error)) {
        lw_infer_unavailable(infer, "path", &error);
        return;
    }
    int64_t iteration =
        writing->paths.pieces.count > 1 ? first_obstructed(infer, writing, &error) : -1;
    if (iteration >= 0)
        lw_infer_warning(infer, "path", "it will fail if it writes in iteration %" PRId64 ": %s",
                         iteration, error.message);
    if (writing->destination.exists == LW_EXISTS_APPEND)
        foresee_appending(infer, writing);
}
