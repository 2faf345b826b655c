#include "targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

#include "formula/typing.h"
#include "graph/load.h"
#include "io/formats/format.h"
#include "io/formats/module.h"
#include "nodes/nodes.h"

enum {
    MOST_BYTES_READ = 64 * 1024,
    MOST_PARTS = 4,
    PIECE_VALUES = 7,
};

static void require(bool kept, const char *promise)
{
    if (kept)
        return;
    fprintf(stderr, "a promise is broken: %s\n", promise);
    abort();
}

static bool refused(const struct lw_error *error)
{
    require(error->code != 0 && error->message[0], "a failure has a code and a message");
    return false;
}

static void check_names(const struct lw_array *array)
{
    int axis = array->shape.rank - 2;
    const char *const *names = axis >= 0 && array->axes[axis] ? array->axes[axis]->names : NULL;
    for (int64_t i = 0; names && i < array->shape.extent[axis]; i++)
        require(names[i] != NULL, "every channel has a name if one has");
}

// Reads the array in one go, and then backwards in small pieces.
static bool read_twice(struct lw_arena *arena, const struct lw_reader *reader)
{
    require(lw_shape_fits(&reader->array.shape, reader->storage.dtype), "the size fits 63 bits");
    int64_t size = lw_storage_size(&reader->storage);
    int64_t values = MIN(lw_shape_count(&reader->array.shape), MOST_BYTES_READ / size);
    char *whole = lw_arena_alloc(arena, (size_t)values, (size_t)size);
    char *piece = lw_arena_alloc(arena, PIECE_VALUES, (size_t)size);
    struct lw_error error = {0};
    if (values > 0 && !reader->read(reader->state, 0, (size_t)(values * size), whole, &error))
        return refused(&error);
    for (int64_t end = values; end > 0; end -= PIECE_VALUES) {
        int64_t first = MAX(end - PIECE_VALUES, 0);
        size_t bytes = (size_t)((end - first) * size);
        require(reader->read(reader->state, first * size, bytes, piece, &error) &&
                    memcmp(piece, whole + first * size, bytes) == 0,
                "a value is the same however it is reached");
    }
    return true;
}

static bool open_and_read(struct lw_arena *arena, const struct lw_codec *codec,
                          const struct lw_file *file, struct lw_read_options options)
{
    struct lw_reader *reader = LW_NEW(arena, struct lw_reader);
    struct lw_error error = {0};
    reader->name = file->name;
    options.interleaved = 1;
    if (!codec->open(arena, file, lw_arena_copy(arena, &options, sizeof options), reader, &error))
        return refused(&error);
    check_names(&reader->array);
    return read_twice(arena, reader);
}

static void close_file(void *file)
{
    lw_file_close(file);
}

static const struct lw_file *file_of(struct lw_arena *arena, const char *bytes, size_t size)
{
    struct lw_file *file = LW_NEW(arena, struct lw_file);
    struct lw_error error;
    *file = (struct lw_file){.name = "'input'", .descriptor = memfd_create("input", MFD_CLOEXEC)};
    lw_arena_defer(arena, close_file, file);
    require(lw_file_write(file, 0, size, bytes, &error), "the input can be stored");
    return file;
}

static bool parse_file(struct lw_arena *arena, const struct lw_codec *codec,
                       const struct lw_file *file)
{
    static const char *const first[] = {"0"};
    struct lw_contents contents = {0};
    struct lw_error error = {0};
    if (codec->list && !codec->list(arena, file, &contents, &error))
        refused(&error);
    for (size_t i = 0; i < contents.parts.count && i < MOST_PARTS; i++)
        open_and_read(arena, codec, file,
                      (struct lw_read_options){.group = contents.parts.items[i].name,
                                               .dataset = contents.parts.items[i].name,
                                               .channels = {first, LW_COUNT(first)}});
    return open_and_read(arena, codec, file, (struct lw_read_options){0});
}

static bool parse_tdms(struct lw_arena *arena, const char *bytes, size_t size)
{
    return parse_file(arena, &lw_tdms_codec, file_of(arena, bytes, size));
}

static bool parse_lvm(struct lw_arena *arena, const char *bytes, size_t size)
{
    return parse_file(arena, &lw_lvm_codec, file_of(arena, bytes, size));
}

static bool parse_npy(struct lw_arena *arena, const char *bytes, size_t size)
{
    return parse_file(arena, &lw_npy_codec, file_of(arena, bytes, size));
}

// No mutant of compressed data would pass its checksum, so the mutant is also tried compressed.
static bool parse_mat(struct lw_arena *arena, const char *bytes, size_t size)
{
#ifdef HAVE_ZLIB
    enum {
        HEADER = 128,
        TAG = 8,
        COMPRESSED = 15
    };
    uLongf length = compressBound(size);
    char *packed = lw_arena_alloc(arena, HEADER + TAG + length, 1);
    if (size > HEADER && compress((Bytef *)packed + HEADER + TAG, &length,
                                  (const Bytef *)bytes + HEADER, size - HEADER) == Z_OK) {
        memcpy(mempcpy(packed, bytes, HEADER), (uint32_t[]){COMPRESSED, (uint32_t)length}, TAG);
        parse_file(arena, &lw_mat_codec, file_of(arena, packed, HEADER + TAG + length));
    }
#endif
    return parse_file(arena, &lw_mat_codec, file_of(arena, bytes, size));
}

static bool reads_mat(void)
{
    return lw_format_module_load("mat", LW_CODE_FILE_IO, &(struct lw_error){0}) != NULL;
}

static bool parse_table(struct lw_arena *arena, const char *bytes, size_t size)
{
    const struct lw_file *file = file_of(arena, bytes, size);
    open_and_read(arena, &lw_csv_codec, file,
                  (struct lw_read_options){.separator = ";", .decimal = ",", .time = "0"});
    return parse_file(arena, &lw_csv_codec, file);
}

static bool reads_tables(void)
{
    return lw_format_module_load("csv", LW_CODE_FILE_IO, &(struct lw_error){0}) != NULL;
}

static bool parse_formula(struct lw_arena *arena, const char *bytes, size_t size)
{
    static const struct lw_formula_input inputs[] = {{"x", LW_F32, LW_F32, true, NULL},
                                                     {"z", LW_C128, LW_C128, false, NULL},
                                                     {"k", LW_I64, LW_I32, false, NULL},
                                                     {"u", LW_U8, LW_U8, false, NULL},
                                                     {"b", LW_BOOL, LW_BOOL, false, NULL}};
    static const char *const units[] = {NULL, "m/s²", "V^2/Hz", "deg F", ""};
    const struct lw_formula_scope scope = {
        inputs, LW_COUNT(inputs), {2, {3, 100}}, true, lw_expr_input(arena, 5, LW_F64), "s", 1000};
    const char *text = lw_arena_string(arena, bytes, size);
    struct lw_formula formula;
    struct lw_syntax_error error = {0};
    const char *unit = NULL;
    const char *fix = NULL;
    if (lw_formula_type(arena, text, &scope, &formula, &error) &&
        lw_formula_unit(arena, formula.syntax, &scope, units, &unit, &error, &fix)) {
        lw_formula_is_power(formula.syntax, &scope);
        lw_formula_keeps_phase(formula.syntax, &scope, 2, &(uint32_t){3});
        return true;
    }
    require(error.message && error.offset <= strlen(text), "an error lies within the formula");
    return false;
}

static bool describe_any_file(struct lw_arena *arena, const char *path, struct lw_array *array,
                              struct lw_error *error)
{
    *array = (struct lw_array){.dtype = LW_F32, .shape = {2, {2, 100}}};
    lw_label_time(arena, array, 0, 1000);
    return strchr(path, '.') || lw_fail(error, LW_CODE_FILE_NOT_FOUND, "cannot open '%s'", path);
}

// It has no Subgraph, so that no input can make the loader open a file.
static const struct lw_registry *confined_registry(struct lw_arena *arena)
{
    LW_LIST(const struct lw_node_type *) types = {0};
    for (const struct lw_node_type *const *type = lw_standard_nodes()->types; *type; type++)
        if ((*type)->role != LW_ROLE_SUBGRAPH)
            LW_PUSH(arena, types, *type);
    LW_PUSH(arena, types, NULL);
    struct lw_registry registry = {types.items, describe_any_file};
    return lw_arena_copy(arena, &registry, sizeof registry);
}

static bool parse_graph(struct lw_arena *arena, const char *bytes, size_t size)
{
    struct lw_load load = {.path = "input.yaml",
                           .text = lw_arena_string(arena, bytes, size),
                           .registry = confined_registry(arena)};
    struct lw_diagnostics diagnostics = {.arena = arena};
    const struct lw_graph *graph = lw_graph_load(&load, &diagnostics);
    require(graph || diagnostics.errors > 0, "a graph is refused only with an error");
    return diagnostics.errors == 0;
}

const struct target targets[TARGET_COUNT] = {
    {"tdms", parse_tdms, .sow = sow_tdms},
    {"lvm", parse_lvm, .sow = sow_lvm},
    {"npy", parse_npy, .sow = sow_npy},
    {"mat", parse_mat, sow_mat, reads_mat},
    {"tables", parse_table, sow_tables, reads_tables},
    {"formulas", parse_formula, .sow = sow_formulas},
    {"graphs", parse_graph, .sow = sow_graphs},
};

struct attempt {
    const struct target *target;
    struct lw_arena *arena;
    struct seed input;
    bool taken;
};

static void attempt_input(void *context)
{
    struct attempt *attempt = context;
    attempt->taken =
        attempt->target->parse(attempt->arena, attempt->input.bytes, attempt->input.size);
}

bool run_target(const struct target *target, const char *bytes, size_t size)
{
    struct attempt attempt = {target, lw_arena_create(), {bytes, size}, false};
    require(attempt.arena && lw_arena_guard(attempt.arena, attempt_input, &attempt),
            "a small input needs little memory");
    lw_arena_destroy(attempt.arena);
    return attempt.taken;
}
