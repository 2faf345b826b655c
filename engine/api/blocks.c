// The program's side of Inputs and Outputs.
#include <inttypes.h>
#include <string.h>

#include "api/run_object.h"
#include "os/thread.h"

// How long a call spins for a GPU's block before it sleeps.
static const double spin_seconds = 200e-6;

enum direction {
    EITHER,
    INTO_GRAPH,
    OUT_OF_GRAPH
};

struct request {
    const char *node;
    enum direction direction;
    const char *dtype;
    int32_t count, timeout;

    struct lw_endpoint *endpoint;
    struct lw_block *block; // once it is taken
};

static bool suits(const struct lw_endpoint *endpoint, const struct request *request)
{
    return request->direction != (endpoint->is_input ? OUT_OF_GRAPH : INTO_GRAPH);
}

static enum labwire_status refuse_node(struct lw_run_object *graph, const struct request *request)
{
    static const char *const wanted[] = {
        [EITHER] = "Input or Output", [INTO_GRAPH] = "Input", [OUT_OF_GRAPH] = "Output"};
    struct lw_phrase ids = {""};
    LW_EACH (endpoint, graph->endpoints)
        if (suits(endpoint, request))
            lw_phrase_add(&ids, "%s'%s'", *ids.text ? ", " : "", endpoint->id);
    if (*ids.text)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the graph has no %s '%s'; it has %s",
                          wanted[request->direction], request->node, ids.text);
    if (graph->stage == LW_STAGE_ENDED && graph->outcome != LABWIRE_OK)
        return lw_decline(graph, LABWIRE_ENDED, "the run has failed");
    return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the graph has no %s",
                      wanted[request->direction]);
}

static enum labwire_status find(struct lw_run_object *graph, struct request *request)
{
    if (graph->stage < LW_STAGE_PLANNED)
        return lw_decline(graph, LABWIRE_OUT_OF_ORDER, "the graph has not been started");
    if (!request->node)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the node is NULL");
    LW_EACH (endpoint, graph->endpoints) {
        if (strcmp(endpoint->id, request->node) != 0)
            continue;
        request->endpoint = endpoint;
        if (suits(endpoint, request))
            return LABWIRE_OK;
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "'%s' is an %s", endpoint->id,
                          endpoint->is_input ? "Input, not an Output" : "Output, not an Input");
    }
    return refuse_node(graph, request);
}

static enum labwire_status match(struct lw_run_object *graph, const struct request *request)
{
    const struct lw_connection *own = request->endpoint->connection;
    int64_t count = lw_shape_count(&own->shape);
    enum lw_dtype dtype;
    bool is_dtype = request->dtype && lw_dtype_parse(request->dtype, &dtype);
    if (is_dtype && dtype == own->dtype && request->count == count)
        return LABWIRE_OK;
    return lw_decline(graph, LABWIRE_BAD_ARGUMENT,
                      "a block of '%s' is %s %s, %" PRId64
                      " elements, but the call has %d of '%s'%s",
                      request->node, lw_dtype_name(own->dtype), lw_shape_phrase(&own->shape).text,
                      count, request->count, request->dtype ? request->dtype : "",
                      is_dtype ? "" : ", which is not the name of a dtype");
}

static enum labwire_status refuse_late(struct lw_run_object *graph,
                                       const struct lw_endpoint *endpoint)
{
    return lw_decline(graph, LABWIRE_ENDED, "'%s' %s no more blocks", endpoint->id,
                      endpoint->is_input ? "takes" : "has");
}

// The run may take a moment to see a stop request, and no block may get in meanwhile.
static void end_if_stopped(struct lw_run_object *graph, struct lw_endpoint *endpoint)
{
    if (endpoint->is_input && lw_cancel_requested(&graph->stop))
        lw_ring_end(endpoint->ring);
}

static enum labwire_status take(struct lw_run_object *graph, struct request *request,
                                const void *pointer)
{
    enum labwire_status status = find(graph, request);
    status = status == LABWIRE_OK ? match(graph, request) : status;
    if (status != LABWIRE_OK)
        return status;
    if (!pointer)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the pointer for the block is NULL");
    struct lw_endpoint *endpoint = request->endpoint;
    struct lw_wait wait = {lw_deadline_in(request->timeout),
                           endpoint->spins ? lw_clock_seconds() + spin_seconds : 0};
    end_if_stopped(graph, endpoint);
    switch (lw_ring_take(endpoint->ring, endpoint->is_input ? LW_PRODUCER : LW_CONSUMER, wait,
                         &request->block)) {
    case LW_RING_OK:
        return LABWIRE_OK;
    case LW_RING_TIMEOUT:
        return lw_decline(graph, LABWIRE_TIMEOUT, "'%s' had no %s within %d ms%s", endpoint->id,
                          endpoint->is_input ? "room" : "block", request->timeout,
                          lw_timeout_reason(graph, endpoint).text);
    default:
        return refuse_late(graph, endpoint);
    }
}

static enum labwire_status hand_back(struct lw_run_object *graph, const struct request *request)
{
    struct lw_endpoint *endpoint = request->endpoint;
    if (!endpoint->is_input) {
        lw_block_release(request->block);
        return LABWIRE_OK;
    }
    end_if_stopped(graph, endpoint);
    return lw_block_send(request->block) ? LABWIRE_OK : refuse_late(graph, endpoint);
}

static enum labwire_status push(struct lw_run_object *graph, struct request *request,
                                const void *data)
{
    enum labwire_status status = take(graph, request, data);
    if (!request->block)
        return status;
    memcpy(request->block->memory.host, data, request->block->memory.bytes);
    return hand_back(graph, request);
}

int32_t labwire_push(labwire_graph graph, const char *node, const char *dtype, const void *data,
                     int32_t count, int32_t timeout)
{
    struct request request = {node, INTO_GRAPH, dtype, count, .timeout = timeout};
    LW_WITH_GRAPH(graph, push(open, &request, data));
}

static enum labwire_status pull(struct lw_run_object *graph, struct request *request, void *data,
                                int64_t *iteration)
{
    enum labwire_status status = take(graph, request, data);
    if (!request->block)
        return status;
    memcpy(data, request->block->memory.host, request->block->memory.bytes);
    if (iteration)
        *iteration = request->block->iteration;
    return hand_back(graph, request);
}

int32_t labwire_pull(labwire_graph graph, const char *node, const char *dtype, void *data,
                     int32_t count, int32_t timeout, int64_t *iteration)
{
    struct request request = {node, OUT_OF_GRAPH, dtype, count, .timeout = timeout};
    LW_WITH_GRAPH(graph, pull(open, &request, data, iteration));
}

static enum labwire_status borrow(struct lw_run_object *graph, struct request *request,
                                  void **address, int64_t *iteration)
{
    enum labwire_status status = take(graph, request, address);
    if (address)
        *address = request->block ? request->block->memory.host : NULL;
    if (!request->block)
        return status;
    if (iteration && !request->endpoint->is_input)
        *iteration = request->block->iteration;
    lw_block_lend(request->block);
    return LABWIRE_OK;
}

int32_t labwire_borrow(labwire_graph graph, const char *node, const char *dtype, void **block,
                       int32_t count, int32_t timeout, int64_t *iteration)
{
    struct request request = {node, EITHER, dtype, count, .timeout = timeout};
    LW_WITH_GRAPH(graph, borrow(open, &request, block, iteration));
}

static enum labwire_status end_loan(struct lw_run_object *graph, const char *node, void *address)
{
    struct request request = {.node = node};
    enum labwire_status status = find(graph, &request);
    if (status != LABWIRE_OK)
        return status;
    request.block = lw_ring_reclaim(request.endpoint->ring, address);
    if (request.block)
        return hand_back(graph, &request);
    return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "that block is not on loan from '%s'", node);
}

int32_t labwire_return(labwire_graph graph, const char *node, void *block)
{
    LW_WITH_GRAPH(graph, end_loan(open, node, block));
}

static enum labwire_status end_input(struct lw_run_object *graph, const char *node)
{
    struct request request = {node, .direction = INTO_GRAPH};
    enum labwire_status status = find(graph, &request);
    if (status == LABWIRE_OK)
        lw_ring_end(request.endpoint->ring);
    return status;
}

int32_t labwire_end(labwire_graph graph, const char *node)
{
    LW_WITH_GRAPH(graph, end_input(open, node));
}

static enum labwire_status describe(struct lw_run_object *graph, const char *node, char *dtype,
                                    int32_t *rank, int32_t *shape)
{
    struct request request = {.node = node};
    enum labwire_status status = find(graph, &request);
    if (!request.endpoint)
        return status;
    const struct lw_connection *own = request.endpoint->connection;
    if (dtype)
        snprintf(dtype, LABWIRE_DTYPE_CAPACITY, "%s", lw_dtype_name(own->dtype));
    if (rank)
        *rank = own->shape.rank;
    for (int axis = 0; shape && axis < own->shape.rank; axis++)
        shape[axis] = (int32_t)own->shape.extent[axis];
    return LABWIRE_OK;
}

int32_t labwire_describe(labwire_graph graph, const char *node, char dtype[LABWIRE_DTYPE_CAPACITY],
                         int32_t *rank, int32_t shape[LABWIRE_MAX_RANK])
{
    LW_WITH_GRAPH(graph, describe(open, node, dtype, rank, shape));
}
