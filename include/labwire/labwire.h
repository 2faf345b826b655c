// Checks and runs Labwire graphs within a program, feeds their Inputs and drains their Outputs.
// The command `labwire` uses nothing else, so a program can do all that it does.
//
// Types.     Every call but labwire_listen takes only 32-bit integers, doubles, UTF-8 strings and
//            pointers to flat data, so that a foreign-function interface needs no glue.
// Results.   Each call gives an enum labwire_status. One that gives LABWIRE_TIMEOUT or above has
//            changed nothing, and labwire_why puts it in words.
// Ownership. Strings and arrays stay the caller's, and are not used after the call. Only a borrowed
//            block is the library's.
// Text.      A call that gives text writes at most `capacity` bytes, the last of them a zero.
//            Unless NULL, `needed` is set to the capacity that the whole of it takes.
// Timeouts.  In milliseconds. 0 does not wait, and a negative one waits for ever.
// Threads.   Any call may come from any thread, at any time. Graphs are independent of each other.
// Process.   The library never exits, handles a signal or changes the locale, and prints only what
//            a graph itself writes to standard output. A child of fork cannot use it if the parent
//            has run a graph.
#ifndef LABWIRE_LABWIRE_H
#define LABWIRE_LABWIRE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LABWIRE_API __attribute__((visibility("default")))

// An open graph, which can be run once. Never 0, and never valid again once it is closed.
typedef int32_t labwire_graph;

enum labwire_status {
    // Outcomes of a check, a query or a run, and the command's exit statuses.
    LABWIRE_OK = 0,
    LABWIRE_FAILED = 1,      // the run failed; also a missing or damaged file, or a missing device
    LABWIRE_REFUSED = 2,     // a bad graph or bad options: nothing ran
    LABWIRE_DEVICE_LOST = 3, // only a new process can use the device again

    LABWIRE_TIMEOUT = 4,
    LABWIRE_ENDED = 5, // the Input takes no more, or the Output has no more; labwire_wait says why

    LABWIRE_BAD_HANDLE = 6,   // 0, closed, or never opened
    LABWIRE_BAD_ARGUMENT = 7, // such as an unknown node, or the wrong dtype or count
    LABWIRE_OUT_OF_ORDER = 8, // such as a push before the start
    LABWIRE_TRUNCATED = 9,    // the text is longer than `capacity`, and its start was written
    LABWIRE_EXHAUSTED = 10,   // the system is out of memory, threads or handles
};

enum {
    LABWIRE_FOREVER = -1,
    LABWIRE_MAX_RANK = 8,
    LABWIRE_DTYPE_CAPACITY = 8, // holds the name of any dtype
};

// "MAJOR.MINOR.PATCH", which is never freed.
LABWIRE_API const char *labwire_version(void);

// Opening and closing

// The file is read by labwire_check and at the start, when the controls are known. On failure
// `graph` is set to 0.
LABWIRE_API int32_t labwire_open(const char *path, labwire_graph *graph);

// As labwire_open, for a graph's text. `name` stands for its path, in messages and for finding
// subgraphs and kernel files; it may be NULL.
LABWIRE_API int32_t labwire_open_text(const char *text, const char *name, labwire_graph *graph);

// Stops a run, waits for it and for the calls of other threads, which return promptly, and frees
// everything. That includes borrowed blocks.
LABWIRE_API int32_t labwire_close(labwire_graph graph);

// Before the start

// Sets a control as `--set` does: `value` is a YAML scalar or list. The check finds a wrong one.
LABWIRE_API int32_t labwire_set(labwire_graph graph, const char *control, const char *value);
LABWIRE_API int32_t labwire_set_number(labwire_graph graph, const char *control, double value);

// Sets an option of `labwire run` by its name: "device", "iterations", "duration", "period",
// "report", "trace", "each", "use-fit" or "set". The switches "plain", "mpi" and "colour" (escape
// sequences in messages) take "true" or "false". Queries also have "format" and "encoding", and the
// switches "json" and "expanded".
LABWIRE_API int32_t labwire_option(labwire_graph graph, const char *name, const char *value);

// Reads a value as that option would, with no graph. `number` is set to its count, its seconds, 1
// for true, or else 0. If the value is refused, `wanted` has as much as fits of what the option
// takes, such as "true or false"; it is empty for an unknown name. Both may be NULL.
LABWIRE_API int32_t labwire_parse_option(const char *name, const char *value, double *number,
                                         char *wanted, int32_t capacity);

enum labwire_message {
    LABWIRE_NOTE = 0,
    LABWIRE_WARNING = 1,
    LABWIRE_ERROR = 2,

    // With no text: a node is about to write to standard output, and has done so.
    LABWIRE_WILL_PRINT = 3,
    LABWIRE_HAS_PRINTED = 4,

    LABWIRE_ANSWER = 5, // the next part of a query's answer
};

// `text` is whole lines, and lasts for the call. Pass over a kind that you do not know.
typedef void (*labwire_listener)(void *context, int32_t kind, const char *text);

// Hands each message to the listener as it arises, in the thread that checks, queries or runs the
// graph. The listener may call labwire_stop and labwire_progress. labwire_messages needs no
// callback.
LABWIRE_API int32_t labwire_listen(labwire_graph graph, labwire_listener listener, void *context);

// Finds every problem, as messages. It reads file headers, needs no device and writes nothing.
LABWIRE_API int32_t labwire_check(labwire_graph graph);

// Does what the subcommand of that name does, with the graph's controls and options, and keeps what
// that prints for labwire_answer. Like a check, it can be repeated.
//
//   topic      subject       answer
//   "help"                   the graph's name, description and controls
//   "expand"                 the graph, written out
//   "explain"                the plan of a run
//   "diagram"  a path        none: it draws the graph in that file
//   "fit"      a control     the batch record. labwire_stop ends the search. It may reset a GPU,
//                            and with it all that the process holds there.
//   "nodes"                  the list of node types
//   "node"     a node type   its keys
//   "schema"                 the JSON Schema of a graph file
//   "devices"                the list of devices
//   "info"     a path        what that data file holds
//
// The last five do not read the graph, so one that is opened from an empty text serves. With the
// option "json" they answer in JSON. A topic that has no subject ignores it.
LABWIRE_API int32_t labwire_query(labwire_graph graph, const char *topic, const char *subject);

// Call this when the program will not start the run after all, as after a mistake in its own
// arguments. If the file of the option "report" holds an earlier run's report, that is replaced by
// one with this error, so that nobody takes it for the outcome of this run.
LABWIRE_API int32_t labwire_refuse(labwire_graph graph, const char *reason);

// Running

// Checks the graph and runs it in a thread of its own. If it has an Input, this returns when the
// first loop with an Input or an Output has its device, kernels and blocks, or with the status of a
// run that ended before that. Otherwise it returns after the check, and labwire_wait tells of a
// missing device or data file.
LABWIRE_API int32_t labwire_start(labwire_graph graph);

// Checks the graph and runs it to its end in the caller's thread. It refuses an Input or an Output.
// A write to a closed pipe raises SIGPIPE there, as the caller's own would.
LABWIRE_API int32_t labwire_run(labwire_graph graph);

// Asks the run to finish the iterations that it has begun and the blocks already pushed, and to
// end. Before the start, it keeps every loop from starting. Safe in a signal handler.
LABWIRE_API int32_t labwire_stop(labwire_graph graph);

// Waits for the run to end, with its outputs written and its resources released, and gives its
// outcome. Blocks that are waiting in an Output can still be pulled.
LABWIRE_API int32_t labwire_wait(labwire_graph graph, int32_t timeout);

// Blocks
//
// `node` is the id of a top-level Input or Output. A block is one array of it, dense and row-major.
// `dtype` and `count`, the number of elements, say what the caller holds and must match the node's:
// nothing is converted. A complex element is two floats or doubles, and a bool is a byte.

// After the start: the node's dtype, rank and shape. Each pointer may be NULL.
LABWIRE_API int32_t labwire_describe(labwire_graph graph, const char *node,
                                     char dtype[LABWIRE_DTYPE_CAPACITY], int32_t *rank,
                                     int32_t shape[LABWIRE_MAX_RANK]);

// Copies a block into an Input, waiting while the graph is behind.
LABWIRE_API int32_t labwire_push(labwire_graph graph, const char *node, const char *dtype,
                                 const void *data, int32_t count, int32_t timeout);

// Copies the oldest block out of an Output. Unless NULL, `iteration` is set to the one that made
// it, of the innermost loop round the Output; outside loops, to 0.
LABWIRE_API int32_t labwire_pull(labwire_graph graph, const char *node, const char *dtype,
                                 void *data, int32_t count, int32_t timeout, int64_t *iteration);

// Avoids the copy of a push or a pull: lends an Input's empty block to fill, or an Output's oldest
// block to read. The block is aligned to 64 bytes, pinned if a GPU uses it, and valid until it is
// returned or the graph is closed. Several may be out at once.
LABWIRE_API int32_t labwire_borrow(labwire_graph graph, const char *node, const char *dtype,
                                   void **block, int32_t count, int32_t timeout,
                                   int64_t *iteration);

// Ends a loan, and never waits. To an Input, this pushes the block; LABWIRE_ENDED then means that
// the loan is over, but the block came too late.
LABWIRE_API int32_t labwire_return(labwire_graph graph, const char *node, void *block);

// Says that an Input has no more blocks. Its loop ends after those already pushed.
LABWIRE_API int32_t labwire_end(labwire_graph graph, const char *node);

// Results

// The error cluster of the run once it has ended or, before the start, of the latest check or
// query. With no error, `status` is 0 and the rest is the first warning's, or 0 and empty. Each
// pointer may be NULL.
LABWIRE_API int32_t labwire_error(labwire_graph graph, int32_t *status, int32_t *code, char *source,
                                  int32_t capacity, int32_t *needed);

// The JSON report of a run that has ended.
LABWIRE_API int32_t labwire_report(labwire_graph graph, char *text, int32_t capacity,
                                   int32_t *needed);

// What the latest check, query or run has said so far, as the command would print it. Only the
// first MiB is kept.
LABWIRE_API int32_t labwire_messages(labwire_graph graph, char *text, int32_t capacity,
                                     int32_t *needed);

// The answer of the latest query so far. A check, a query or the start empties it.
LABWIRE_API int32_t labwire_answer(labwire_graph graph, char *text, int32_t capacity,
                                   int32_t *needed);

// One line on why the latest unsuccessful call on this graph, from any thread, did not give
// LABWIRE_OK. For a handle that is not open it says so, and gives LABWIRE_BAD_HANDLE.
LABWIRE_API int32_t labwire_why(labwire_graph graph, char *text, int32_t capacity, int32_t *needed);

enum labwire_figure {
    LABWIRE_SECONDS = 0,      // since the start
    LABWIRE_ITERATIONS = 1,   // that the current outermost loop has done
    LABWIRE_LENGTH = 2,       // the most iterations that it can have; 0 if that is not known
    LABWIRE_LOOP_SECONDS = 3, // since that loop began
    LABWIRE_FILES = 4,        // of the option "each"
    LABWIRE_FILES_DONE = 5,
    LABWIRE_MPI_RANK = 6, // of the option "mpi"; the other figures are of its own share
    LABWIRE_FIGURE_COUNT
};

// Fills `count` figures, each at its index above, and as much of the current loop's id as fits.
// That is empty outside a loop, and may be NULL.
LABWIRE_API int32_t labwire_progress(labwire_graph graph, double *figures, int32_t count,
                                     char *loop, int32_t capacity);

// The id of the Kernel node that is being called, or empty. On an OpenCL CPU a kernel's fault is a
// signal, and this names the culprit. Safe in a signal handler.
LABWIRE_API int32_t labwire_running_kernel(labwire_graph graph, char *text, int32_t capacity);

// Another project's library may crash on a damaged file. If the calling thread is within such a
// library, this gives as much as fits of its name and of the file's, as messages have them.
// Otherwise both are empty. Each may be NULL. Safe in a signal handler.
LABWIRE_API int32_t labwire_running_library(char *library, int32_t library_capacity, char *file,
                                            int32_t file_capacity);

// Words for a program's own messages

// Copies any bytes so that a terminal takes none as a command: with <U+001B> for a control
// character other than a line feed or a tab, and <9B> for a byte that is not UTF-8. Messages and
// answers are safe already. Safe in a signal handler.
LABWIRE_API int32_t labwire_escape(const char *text, char *escaped, int32_t capacity,
                                   int32_t *needed);

// Gives the one of `names`, which are separated by spaces, that `typed` is a misspelling of. It is
// empty if there is no such one.
LABWIRE_API int32_t labwire_suggest(const char *typed, const char *names, char *meant,
                                    int32_t capacity, int32_t *needed);

#ifdef __cplusplus
}
#endif

#endif
