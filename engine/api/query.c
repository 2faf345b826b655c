#include "api/query.h"

#include <stdlib.h>
#include <string.h>

#include "api/each.h"
#include "export/controls.h"
#include "export/expand.h"
#include "export/explain.h"
#include "mpi/split.h"

static void check_split(void *context)
{
    struct lw_front *front = context;
    lw_split_check(lw_front_plan(front), &front->diagnostics);
}

// The first failure gives the cluster.
static void note_refusal(const struct lw_front *front, enum labwire_status status, json_t **cluster)
{
    json_t *report = status == LABWIRE_OK || *cluster ? NULL : lw_front_refusal(front, status, 0);
    if (report)
        *cluster = json_incref(json_object_get(report, "error"));
    json_decref(report);
}

// `setting` is that of one file of --each, or NULL.
static enum labwire_status check_run(const struct lw_options *options, const char *setting,
                                     json_t **cluster)
{
    struct lw_front front;
    bool opened = lw_front_open(&front, options);
    bool splits = options->mpi && !setting;
    front.takes_subgraph = !options->mpi && !setting;
    front.setting = setting;
    enum labwire_status status = opened ? lw_front_check(&front, NULL) : LABWIRE_FAILED;
    size_t told = front.diagnostics.list.count;
    if (status == LABWIRE_OK && splits)
        status = lw_front_guard(&front, check_split, &front)
                     ? lw_front_tell_from(&front, told, false)
                     : LABWIRE_FAILED;
    note_refusal(&front, status, cluster);
    lw_front_close(&front);
    return status;
}

static enum labwire_status check_each(const struct lw_options *options, json_t **cluster)
{
    struct lw_each each;
    enum labwire_status worst = lw_each_open(&each, options, NULL);
    note_refusal(&each.front, worst, cluster);
    LW_EACH (file, each.files) {
        enum labwire_status status = check_run(&each.front.options, file->setting, cluster);
        if (status != LABWIRE_OK)
            lw_tell(options, LABWIRE_ERROR, "error: the run for '%s' would fail", file->path);
        worst = MAX(worst, status);
    }
    if (each.refused_alike > 0)
        lw_each_tell_summary(&each);
    lw_each_close(&each);
    return worst;
}

enum labwire_status lw_check_graph(const struct lw_options *options, json_t **cluster)
{
    *cluster = NULL;
    return options->each ? check_each(options, cluster) : check_run(options, NULL, cluster);
}

struct request {
    struct lw_front front;
    char *text;
};

static void keep(struct request *request, const char *text)
{
    request->text = strdup(text);
    if (!request->text)
        lw_arena_give_up(request->front.diagnostics.arena);
}

static void expand(void *context)
{
    struct request *request = context;
    const struct lw_options *options = &request->front.options;
    bool fits = false;
    keep(request, lw_expanded_text(&request->front.checked, options->device, &fits));
    if (!fits)
        lw_tell(options, LABWIRE_WARNING,
                "warning: written out, the graph is over the limits for a file, and will not load");
}

static void explain(void *context)
{
    struct request *request = context;
    if (lw_front_knows_shapes(&request->front))
        keep(request, lw_explanation(lw_front_plan(&request->front)));
}

static enum labwire_status write_of_checked(const struct lw_options *options,
                                            void (*write)(void *request), char **text)
{
    struct request request = {0};
    enum labwire_status status = lw_front_open(&request.front, options)
                                     ? lw_front_check(&request.front, NULL)
                                     : LABWIRE_FAILED;
    if (status == LABWIRE_OK && !lw_front_guard(&request.front, write, &request))
        status = LABWIRE_FAILED;
    if (status == LABWIRE_OK && !request.text)
        status = LABWIRE_REFUSED;
    lw_front_close(&request.front);
    *text = request.text;
    return status;
}

enum labwire_status lw_expand_graph(const struct lw_options *options, char **text)
{
    return write_of_checked(options, expand, text);
}

enum labwire_status lw_explain_graph(const struct lw_options *options, char **text)
{
    return write_of_checked(options, explain, text);
}

static void describe(void *context)
{
    struct request *request = context;
    const char *text = lw_controls_help(request->front.options.graph, &request->front.diagnostics);
    if (text)
        keep(request, text);
}

enum labwire_status lw_describe_graph(const struct lw_options *options, char **text)
{
    struct request request = {0};
    enum labwire_status status = LABWIRE_FAILED;
    if (lw_front_open(&request.front, options) &&
        lw_front_guard(&request.front, describe, &request))
        status = request.text ? LABWIRE_OK : lw_front_tell(&request.front, false);
    lw_front_close(&request.front);
    *text = request.text;
    return status;
}
