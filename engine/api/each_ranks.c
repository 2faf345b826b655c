#include "api/each_ranks.h"

#include <string.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "run/report.h"

// A path is any bytes, and so cannot go in a message. After a stop request the check was cut short.
static void send_files(void *context)
{
    struct lw_each *each = context;
    struct lw_ranks *ranks = each->front.options.ranks;
    struct lw_buffer list = {.arena = each->front.diagnostics.arena};
    bool is_stopped = lw_cancel_requested(ranks->stop);
    for (size_t i = 0; i < each->files.count && !is_stopped; i++) {
        const struct lw_each_file *file = &each->files.items[i];
        lw_buffer_append(&list, file->path, strlen(file->path) + 1);
        lw_buffer_append(&list, file->setting, strlen(file->setting) + 1);
    }
    for (int rank = 1; rank < ranks->size; rank++) {
        lw_ranks_post(ranks, rank, json_pack("{sI}", "bytes", (json_int_t)list.length));
        lw_ranks_send(ranks, rank, list.text, list.length);
    }
}

static void receive_files(void *context)
{
    struct lw_each *each = context;
    struct lw_ranks *ranks = each->front.options.ranks;
    struct lw_arena *arena = each->front.diagnostics.arena;
    json_t *notice = lw_ranks_await(ranks, 0);
    size_t bytes = (size_t)lw_number_in(notice, "bytes");
    json_decref(notice);
    char *list = lw_arena_alloc(arena, bytes, 1);
    lw_ranks_receive(ranks, 0, list, bytes);
    for (const char *path = list; path < list + bytes;) {
        const char *setting = path + strlen(path) + 1;
        LW_PUSH(arena, each->files, (struct lw_each_file){path, .setting = setting});
        path = setting + strlen(setting) + 1;
    }
}

enum labwire_status lw_each_share_out(struct lw_each *each, enum labwire_status status)
{
    struct lw_front *front = &each->front;
    struct lw_ranks *ranks = front->options.ranks;
    const char *pattern = front->options.each;
    each->current = (size_t)ranks->rank;
    each->stride = (size_t)ranks->size;
    status = lw_front_agree(front, status, lw_hash(pattern, strlen(pattern)));
    if (status == LABWIRE_OK &&
        !lw_front_guard(front, ranks->rank == 0 ? send_files : receive_files, each))
        lw_ranks_need(ranks, NULL);
    return status;
}

// A message that there is no memory for is lost.
void lw_relay_listen(void *relay, int32_t kind, const char *text)
{
    json_t **messages = &((struct lw_relay *)relay)->messages;
    *messages = *messages ? *messages : json_array();
    if (kind <= LABWIRE_ERROR)
        json_array_append_new(*messages,
                              json_pack("{si so}", "kind", kind, "text", lw_json_text(text)));
}

static void enter(struct lw_each *each, int rank, size_t file, enum labwire_status status,
                  json_t *report)
{
    if (json_object_set_new(report, "rank", json_integer(rank)) +
            json_object_set_new(report, "ranks", json_integer(each->front.options.ranks->size)) !=
        0) {
        json_decref(report);
        report = NULL;
    }
    lw_each_enter(each, file, status, report);
}

void lw_relay_enter(struct lw_relay *relay, struct lw_each *each, enum labwire_status status,
                    json_t *report)
{
    struct lw_ranks *ranks = each->front.options.ranks;
    if (ranks->rank > 0)
        lw_ranks_post(ranks, 0,
                      json_pack("{sI si sO* sO*}", "file", (json_int_t)each->current, "status",
                                status, "report", report, "messages", relay->messages));
    enter(each, ranks->rank, each->current, status, report);
    json_array_clear(relay->messages);
}

static void take_outcome(struct lw_relay *relay, struct lw_each *each, int rank,
                         const json_t *outcome)
{
    const struct lw_options *options = &each->front.options;
    const json_t *messages = json_object_get(outcome, "messages");
    for (size_t i = 0; i < json_array_size(messages) && options->listen; i++) {
        const json_t *message = json_array_get(messages, i);
        options->listen(options->context, (int32_t)lw_number_in(message, "kind"),
                        lw_text_in(message, "text"));
    }
    enum labwire_status status = (enum labwire_status)lw_number_in(outcome, "status");
    relay->worst = MAX(relay->worst, status);
    enter(each, rank, (size_t)lw_number_in(outcome, "file"), status,
          json_incref(json_object_get(outcome, "report")));
}

static void take_outcomes(struct lw_relay *relay, struct lw_each *each)
{
    struct lw_ranks *ranks = each->front.options.ranks;
    for (int rank = 1; rank < ranks->size && ranks->rank == 0; rank++) {
        for (json_t *outcome; (outcome = lw_ranks_take(ranks, rank)); json_decref(outcome)) {
            if (lw_flag_in(outcome, "ended"))
                relay->ended_ranks++;
            else
                take_outcome(relay, each, rank, outcome);
        }
    }
}

void lw_relay_poll(struct lw_relay *relay, struct lw_each *each)
{
    if (lw_ranks_poll(each->front.options.ranks))
        take_outcomes(relay, each);
}

bool lw_relay_end(struct lw_relay *relay, struct lw_each *each)
{
    struct lw_ranks *ranks = each->front.options.ranks;
    relay->waiting_since = lw_clock_seconds();
    if (ranks->rank > 0)
        lw_ranks_post(ranks, 0, json_pack("{sb}", "ended", true));
    return ranks->rank == 0;
}

bool lw_relay_await(struct lw_relay *relay, struct lw_each *each)
{
    struct lw_ranks *ranks = each->front.options.ranks;
    lw_ranks_nap(ranks, relay->waiting_since);
    take_outcomes(relay, each);
    return relay->ended_ranks < ranks->size - 1;
}
