// What the ranks of a batch send each other.
#include <string.h>

#include "api/run_object.h"
#include "base/text.h"

// A path may be any bytes, and so cannot go in JSON. After a stop request no file is sent, since
// the check was cut short.
static void send_files(void *context)
{
    struct lw_run_object *graph = context;
    struct lw_ranks *ranks = graph->ranks;
    struct lw_strbuf list = {.arena = graph->diagnostics.arena};
    bool is_stopped = lw_cancel_requested(&graph->stop);
    for (size_t i = 0; i < graph->each.files.count && !is_stopped; i++) {
        const struct lw_each_file *file = &graph->each.files.items[i];
        lw_strbuf_append(&list, file->path, strlen(file->path) + 1);
        lw_strbuf_append(&list, file->setting, strlen(file->setting) + 1);
    }
    for (int rank = 1; rank < ranks->size; rank++) {
        lw_ranks_post(ranks, rank, json_pack("{sI}", "bytes", (json_int_t)list.length));
        lw_ranks_send(ranks, rank, list.text, list.length);
    }
}

static void receive_files(void *context)
{
    struct lw_run_object *graph = context;
    struct lw_arena *arena = graph->diagnostics.arena;
    json_t *notice = lw_ranks_await(graph->ranks, 0);
    size_t bytes = (size_t)lw_number_in(notice, "bytes");
    json_decref(notice);
    char *list = lw_arena_alloc(arena, bytes, 1);
    lw_ranks_receive(graph->ranks, 0, list, bytes);
    for (const char *path = list; path < list + bytes;) {
        const char *setting = path + strlen(path) + 1;
        LW_PUSH(arena, graph->each.files, (struct lw_each_file){path, .setting = setting});
        path = setting + strlen(setting) + 1;
    }
}

enum labwire_status lw_each_share_out(struct lw_run_object *graph, enum labwire_status status)
{
    const char *pattern = graph->options.each;
    status = lw_agree(graph, &graph->diagnostics, status, lw_hash(pattern, strlen(pattern)));
    if (status == LABWIRE_OK &&
        !lw_arena_guard(graph->diagnostics.arena,
                        graph->ranks->rank == 0 ? send_files : receive_files, graph))
        lw_ranks_abort(graph->ranks);
    return status;
}

// Outside a batch, or if memory runs out, the message is dropped.
void lw_each_relay(struct lw_run_object *graph, enum labwire_message kind, const char *text)
{
    if (!graph->options.each || kind > LABWIRE_ERROR)
        return;
    json_t **unsent = &graph->each.unsent;
    *unsent = *unsent ? *unsent : json_array();
    json_array_append_new(*unsent, json_pack("{si so}", "kind", kind, "text", lw_json_text(text)));
}

void lw_each_send_outcome(struct lw_run_object *graph, const struct lw_each_outcome *outcome)
{
    lw_ranks_post(graph->ranks, 0,
                  json_pack("{sI si sO* sO*}", "file", (json_int_t)outcome->file, "status",
                            outcome->status, "report", outcome->report, "messages",
                            graph->each.unsent));
}

void lw_each_send_end(struct lw_run_object *graph)
{
    lw_ranks_post(graph->ranks, 0, json_pack("{sb}", "ended", true));
}

static void receive_outcome(struct lw_run_object *graph, int rank, const json_t *sent)
{
    const json_t *messages = json_object_get(sent, "messages");
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        lw_tell_text(graph, (enum labwire_message)lw_number_in(message, "kind"),
                     lw_text_in(message, "text"));
    }
    lw_each_enter(graph,
                  &(struct lw_each_outcome){(size_t)lw_number_in(sent, "file"), rank,
                                            (enum labwire_status)lw_number_in(sent, "status"),
                                            json_incref(json_object_get(sent, "report"))});
}

void lw_each_receive_outcomes(struct lw_run_object *graph)
{
    struct lw_ranks *ranks = graph->ranks;
    for (int rank = 1; rank < ranks->size && ranks->rank == 0; rank++) {
        for (json_t *sent; (sent = lw_ranks_take(ranks, rank)); json_decref(sent)) {
            if (lw_flag_in(sent, "ended"))
                graph->each.ended_ranks++;
            else
                receive_outcome(graph, rank, sent);
        }
    }
}
