// What the worker tells the program: lines of text, a graph's problems, a run's summary and report.
#pragma once

#include "api/options.h"
#include "labwire/labwire.h"
#include "run/report.h"

struct lw_run_object;

// Keeps whole lines for labwire_messages or labwire_answer, and hands them to the listener. An
// answer needs the guard of the graph's diagnostics.
void lw_tell_text(struct lw_run_object *graph, enum labwire_message kind, const char *text);

// Tells one line, with its control characters escaped and its end added.
LW_PRINTF(3)
void lw_tell(struct lw_run_object *graph, enum labwire_message kind, const char *format, ...);

// Tells "error CODE: SOURCE" or "warning CODE: SOURCE".
void lw_tell_cluster(struct lw_run_object *graph, const struct lw_cluster *cluster);

// Each makes an error cluster the graph's `failure`, unless it has one. lw_tell_error also tells
// "error CODE: MESSAGE", and lw_tell_failure "error: MESSAGE".
void lw_note_failure(struct lw_run_object *graph, int code, const char *source);
void lw_tell_error(struct lw_run_object *graph, const struct lw_error *error);
LW_PRINTF(3) void lw_tell_failure(struct lw_run_object *graph, int code, const char *format, ...);

// Problems

typedef enum labwire_status lw_task(struct lw_run_object *graph, const void *argument);

// Calls the task under the guard of the arena, which is NULL if it could not be created. If memory
// runs out, it tells so and gives LABWIRE_FAILED.
enum labwire_status lw_guard(struct lw_run_object *graph, struct lw_arena *arena, lw_task *task,
                             const void *argument);

// Adds a problem with the way that the graph was called.
#define lw_refuse_options(diagnostics, ...) \
    lw_diagnose(diagnostics, (struct lw_position){0}, __VA_ARGS__)

// NULL if there is none of this severity.
const struct lw_diagnostic *lw_first_problem(const struct lw_diagnostics *diagnostics,
                                             enum lw_severity severity);

// Tells the problems from index `first` on, and gives the outcome of them all. With `skips_data`,
// a problem with a data file is not told and is no failure.
enum labwire_status lw_tell_problems(struct lw_run_object *graph,
                                     const struct lw_diagnostics *diagnostics, size_t first,
                                     bool skips_data);

// Every rank calls this, with the outcome of its check and a hash of its work. Gives LABWIRE_OK
// only if all can start; otherwise rank 0 adds the reason to its problems, and tells it.
enum labwire_status lw_agree(struct lw_run_object *graph, struct lw_diagnostics *diagnostics,
                             enum labwire_status status, uint64_t fingerprint);

// The report, with the check's warnings before the run's. Unless the check's status is LABWIRE_OK,
// its error is the check's first. NULL if memory ran out.
json_t *lw_report_with_problems(struct lw_report report, const struct lw_diagnostics *diagnostics,
                                enum labwire_status status);

// Summaries. The instance must have a run, and for the last two that must have ended.

void lw_tell_devices(struct lw_run_object *graph);
void lw_tell_split(struct lw_run_object *graph); // of an instance that has a team
void lw_tell_errors(struct lw_run_object *graph);
void lw_tell_summary(struct lw_run_object *graph);

extern const char lw_device_is_lost[];

// The file of a run's report, which always parses and never passes for that of another run.

// Whether the report's path holds an earlier report, and so is sure to be no data file.
bool lw_report_file_is_old(const struct lw_options *options);

// Marks the run as unfinished in the file, until lw_report_file_write.
void lw_report_file_begin(const struct lw_options *options);

// Replaces an earlier run's report by the error that kept this run from starting.
void lw_report_file_refuse(const struct lw_options *options, const char *reason);

// A NULL `report` counts as memory that ran out. After a failure the file is gone, or holds only an
// error, which is `cause` unless that is NULL.
bool lw_report_file_write(const struct lw_options *options, const json_t *report, json_t *cause,
                          struct lw_error *error);
