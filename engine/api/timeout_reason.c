// Says what a run is waiting for, when a call has timed out.
#include <inttypes.h>

#include "api/run_object.h"

static void add_loans(struct lw_phrase *phrase, struct lw_endpoint *endpoint)
{
    int64_t lent = lw_ring_counts(endpoint->ring).lent;
    if (lent > 0)
        lw_phrase_add(phrase, "; %" PRId64 " block%s of '%s' %s borrowed", lent,
                      lent == 1 ? "" : "s", endpoint->id, lent == 1 ? "is" : "are");
}

// The open Input of the running loop that has had the fewest blocks, or NULL.
static struct lw_endpoint *furthest_behind(struct lw_endpoints endpoints, int64_t fewer_than)
{
    struct lw_endpoint *found = NULL;
    LW_EACH (endpoint, endpoints) {
        struct lw_ring_counts counts = lw_ring_counts(endpoint->ring);
        if (endpoint->is_input && endpoint->has_begun && !counts.has_ended &&
            counts.sent < fewer_than) {
            found = endpoint;
            fewer_than = counts.sent;
        }
    }
    return found;
}

// For a pull that polls, this takes no lock that the run might want.
struct lw_phrase lw_timeout_reason(struct lw_run_object *graph, struct lw_endpoint *wanted)
{
    struct lw_phrase phrase = {""};
    if (graph->stage < LW_STAGE_PLANNED)
        return phrase;
    LW_EACH (endpoint, graph->endpoints) {
        if (endpoint->is_full) {
            lw_phrase_add(&phrase, ": the Output '%s' is full", endpoint->id);
            add_loans(&phrase, endpoint);
            return phrase;
        }
    }
    if (!wanted) {
        const struct lw_endpoint *input = furthest_behind(graph->endpoints, INT64_MAX);
        if (input)
            lw_phrase_add(&phrase, ": the Input '%s' has not been ended", input->id);
    } else if (!wanted->has_begun) {
        lw_phrase_add(&phrase, ": the run has not reached it");
    } else if (wanted->is_input) {
        const struct lw_endpoint *input =
            furthest_behind(graph->endpoints, lw_ring_counts(wanted->ring).sent);
        if (input)
            lw_phrase_add(&phrase, ": the Input '%s' is behind it", input->id);
        add_loans(&phrase, wanted);
    }
    return phrase;
}
