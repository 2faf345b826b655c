// Says what a run is waiting for, when a call has timed out.
#include <inttypes.h>

#include "api/graph.h"

static void add_loans(struct lw_phrase *phrase, struct lw_connector *connector)
{
    int64_t lent = lw_exchange_census(&connector->exchange).lent;
    if (lent > 0)
        lw_phrase_add(phrase, "; %" PRId64 " block%s of '%s' %s borrowed", lent,
                      lent == 1 ? "" : "s", connector->id, lent == 1 ? "is" : "are");
}

// The open Input of the running loop that has had the fewest blocks, or NULL.
static struct lw_connector *hungriest(struct lw_connectors connectors, int64_t fewer_than)
{
    struct lw_connector *found = NULL;
    LW_EACH (connector, connectors) {
        struct lw_census census = lw_exchange_census(&connector->exchange);
        if (connector->is_input && connector->has_begun && !census.has_ended &&
            census.filled < fewer_than) {
            found = connector;
            fewer_than = census.filled;
        }
    }
    return found;
}

// A pull that polls takes no lock here, which the run might want.
struct lw_phrase lw_holdup(struct lw_open_graph *graph, struct lw_connector *wanted)
{
    struct lw_phrase phrase = {""};
    if (graph->stage < LW_STAGE_PLANNED)
        return phrase;
    LW_EACH (connector, graph->connectors) {
        if (connector->is_full) {
            lw_phrase_add(&phrase, ": the Output '%s' is full", connector->id);
            add_loans(&phrase, connector);
            return phrase;
        }
    }
    if (!wanted) {
        const struct lw_connector *input = hungriest(graph->connectors, INT64_MAX);
        if (input)
            lw_phrase_add(&phrase, ": the Input '%s' has not been ended", input->id);
    } else if (!wanted->has_begun) {
        lw_phrase_add(&phrase, ": the run has not reached it");
    } else if (wanted->is_input) {
        const struct lw_connector *input =
            hungriest(graph->connectors, lw_exchange_census(&wanted->exchange).filled);
        if (input)
            lw_phrase_add(&phrase, ": the Input '%s' is behind it", input->id);
        add_loans(&phrase, wanted);
    }
    return phrase;
}
