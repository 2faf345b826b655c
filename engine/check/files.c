#include "check/files.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "check/passes.h"
#include "check/relations.h"
#include "os/path.h"

struct files {
    struct lw_diagnostics *diagnostics;
    struct lw_names uses;       // the first use of each file, by identity
    struct lw_name_index names; // in the path of any use
    struct lw_listings *listings;
};

// A name that is the same for every path to one file, whether it exists yet or not. NULL for what
// any number may use, such as /dev/null.
static const char *identity_of(struct lw_arena *arena, const struct lw_file_use *use,
                               bool *is_stream)
{
    struct lw_stat status;
    bool standard = strcmp(use->path, "-") == 0;
    if (standard ? lw_fd_stat(use->writes ? LW_STDOUT : LW_STDIN, &status)
                 : lw_path_stat(use->path, &status)) {
        *is_stream = standard || status.kind == LW_FILE_PIPE;
        if (status.kind != LW_FILE_REGULAR && status.kind != LW_FILE_PIPE &&
            status.kind != LW_FILE_DISK)
            return standard ? (use->writes ? "standard output" : "standard input") : NULL;
        return lw_arena_format(arena, "%" PRIu64 " %" PRIu64, status.volume, status.index);
    }
    char target[PATH_MAX];
    char folder[PATH_MAX + 1];
    if (!lw_path_follow_links(use->path, target))
        return use->path;
    lw_path_folder(target, folder);
    if (!lw_path_stat(folder, &status))
        return use->path;
    return lw_arena_format(arena, "%" PRIu64 " %" PRIu64 "/%s", status.volume, status.index,
                           lw_path_name(target));
}

static void report(struct lw_diagnostics *diagnostics, const struct lw_file_use *use,
                   const struct lw_file_use *first)
{
    lw_diagnose(diagnostics, use->at, "%s %s '%s', the same file that %s %s", use->user,
                use->writes ? "writes" : "reads", use->path, first->user,
                first->writes ? "writes" : "reads");
    if (first->at.line)
        lw_diagnose_note(diagnostics, first->at, "'%s' is named here", first->path);
    lw_diagnose_fix(diagnostics, use->writes ? "give each output a file of its own"
                                             : "read a stream once, and branch the wire");
}

static bool claim(struct files *files, struct lw_file_use use)
{
    struct lw_arena *arena = files->diagnostics->arena;
    bool is_stream = false;
    const char *identity = identity_of(arena, &use, &is_stream);
    if (!identity)
        return true;
    const struct lw_file_use *first =
        lw_names_add(&files->uses, arena, identity, lw_arena_copy(arena, &use, sizeof use));
    if (!first || !(use.writes || is_stream) || first->user == use.user ||
        (first->shares && use.shares))
        return true;
    report(files->diagnostics, &use, first);
    return false;
}

static bool claim_iterations(struct files *files, struct lw_file_use use,
                             lw_iteration_list iterations)
{
    LW_EACH (iteration, iterations) {
        char path[PATH_MAX];
        if (!lw_template_fill(use.paths, *iteration, path, sizeof path))
            continue;
        use.path = lw_arena_string(files->diagnostics->arena, path, strlen(path));
        if (!claim(files, use))
            return false;
    }
    return true;
}

// The loop's length is not known, so no iteration's file may have another use. A file that exists
// may be an input under any name, even in another letter case. One that does not can only clash
// with another output.
static void claim_numbered(struct files *files, struct lw_file_use use)
{
    struct lw_arena *arena = files->diagnostics->arena;
    if (claim_iterations(files, use, lw_listings_match(files->listings, arena, use.paths)))
        claim_iterations(files, use, lw_name_index_match(&files->names, arena, use.paths));
}

static const struct lw_template *copy_paths(struct lw_arena *arena, const struct lw_template *paths)
{
    const char **pieces = LW_NEW_ARRAY(arena, const char *, paths->pieces.count);
    for (size_t i = 0; i < paths->pieces.count; i++)
        pieces[i] = lw_arena_format(arena, "%s", paths->pieces.items[i]);
    return lw_arena_copy(arena, &(struct lw_template){{pieces, paths->pieces.count}},
                         sizeof *paths);
}

static void add_use(struct lw_file_uses *uses, struct lw_file_use use)
{
    use.path = lw_arena_format(uses->arena, "%s", use.path);
    use.paths = use.paths ? copy_paths(uses->arena, use.paths) : NULL;
    LW_PUSH(uses->arena, uses->list, use);
}

// The second of a numbered pair differs from the first in its extension alone.
static const struct lw_template *
paths_beside(struct lw_arena *arena, const struct lw_template *paths, const char *companion)
{
    const struct lw_template *copy = copy_paths(arena, paths);
    const char **last = (const char **)&copy->pieces.items[copy->pieces.count - 1];
    *last = lw_arena_format(arena, "%.*s%s", (int)(strrchr(*last, '.') - *last), *last,
                            strrchr(companion, '.'));
    return copy;
}

static void add_node(struct lw_file_uses *uses, const struct lw_node *node, const char *run)
{
    struct lw_arena *arena = uses->arena;
    const struct lw_inferred *inferred = &node->inferred;
    struct lw_file_use use = {inferred->path,
                              inferred->writes_path,
                              lw_arena_format(arena, "%s", lw_node_phrase(node).text),
                              inferred->path_at,
                              inferred->shares_path,
                              inferred->paths};
    if (run) {
        use.user = lw_arena_format(arena, "%s for '%s'", use.user, run);
        use.at.file = use.at.file ? lw_arena_format(arena, "%s", use.at.file) : NULL;
        use.at.call = NULL;
        use.shares = use.writes && (inferred->appends || strcmp(use.path, "-") == 0);
    }
    add_use(uses, use);
    if (!inferred->companion)
        return;
    use.path = inferred->companion;
    use.paths = use.paths ? paths_beside(arena, use.paths, use.path) : NULL;
    add_use(uses, use);
}

void lw_file_uses_add(struct lw_file_uses *uses, const struct lw_graph *graph, const char *run)
{
    LW_EACH (path, graph->subgraph_files)
        add_use(uses, (struct lw_file_use){*path, .user = "a Subgraph"});
    LW_EACH (node, graph->nodes)
        if ((*node)->inferred.path)
            add_node(uses, *node, run);
}

static void list_paths(struct files *files, const struct lw_file_uses *uses,
                       const struct lw_check *check)
{
    struct lw_arena *arena = files->diagnostics->arena;
    LW_EACH (use, uses->list)
        lw_name_index_add(&files->names, arena, use->path);
    if (check->report_path)
        lw_name_index_add(&files->names, arena, check->report_path);
    if (check->trace_path)
        lw_name_index_add(&files->names, arena, check->trace_path);
    lw_name_index_sort(&files->names, arena);
}

static void claim_all(struct files *files, const struct lw_file_uses *uses, bool writers,
                      bool first_only)
{
    const char *refused = NULL;
    LW_EACH (use, uses->list) {
        if (use->writes != writers || use->user == refused ||
            (first_only && files->diagnostics->errors))
            continue;
        if (!claim(files, *use))
            refused = use->user;
        else if (use->paths)
            claim_numbered(files, *use);
    }
}

// The report and the trace are written last, which is too late to find out that they cannot be.
static bool claim_report_or_trace(struct files *files, const char *record, const char *path)
{
    if (strcmp(path, "-") == 0 || lw_path_may_write_or_create(path))
        return claim(files, (struct lw_file_use){path, true, .user = record});
    struct lw_error error;
    lw_error_set_errno(&error, errno, "cannot write %s '%s'", record, path);
    lw_diagnose(files->diagnostics, (struct lw_position){0}, "%s", error.message);
    return false;
}

bool lw_file_uses_check(const struct lw_file_uses *uses, const struct lw_check *check,
                        bool first_only, struct lw_diagnostics *diagnostics)
{
    struct files files = {diagnostics, .listings = check->listings};
    if (!check->load.text)
        claim(&files, (struct lw_file_use){check->load.path, .user = "the graph loader"});
    if (check->fit_path)
        claim(&files, (struct lw_file_use){check->fit_path, .user = "--use-fit"});
    list_paths(&files, uses, check);
    claim_all(&files, uses, false, first_only);
    claim_all(&files, uses, true, first_only);
    bool can_report =
        !check->report_path || claim_report_or_trace(&files, "the report", check->report_path);
    if (check->trace_path)
        claim_report_or_trace(&files, "the trace", check->trace_path);
    return can_report;
}

bool lw_check_files(const struct lw_checker *checker)
{
    struct lw_file_uses uses = {.arena = checker->diagnostics->arena};
    if (checker->graph)
        lw_file_uses_add(&uses, checker->graph, NULL);
    return lw_file_uses_check(&uses, checker->check, false, checker->diagnostics);
}
