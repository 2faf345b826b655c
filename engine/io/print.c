// The sink of a Print, which shows arrays on standard output as NumPy does.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "io/sink.h"

enum {
    MOST_IN_FULL = 1000,
    SHOWN_AT_EACH_END = 3
};

struct printer {
    const struct lw_print *config;
    struct lw_output output;
};

// An array that is being printed.
struct listing {
    const struct lw_array *array; // with only the indices that hold data
    const struct lw_shape *capacity;
    const void *elements;
    FILE *text;
    bool shortened;
    int width;  // to which elements are padded
    int widest; // so far
};

static struct lw_phrase element_phrase(enum lw_dtype dtype, const void *elements, int64_t index)
{
    if (dtype == LW_BOOL)
        return ((const uint8_t *)elements)[index] ? (struct lw_phrase){"true"}
                                                  : (struct lw_phrase){"false"};
    if (lw_dtype_kind(dtype) != LW_COMPLEX)
        return lw_element_phrase(dtype, elements, index);
    struct lw_phrase phrase = lw_element_phrase(dtype, elements, 2 * index);
    struct lw_phrase imag = lw_element_phrase(dtype, elements, 2 * index + 1);
    lw_phrase_add(&phrase, "%s%sj", imag.text[0] == '-' ? "" : "+", imag.text);
    return phrase;
}

// Rows go on lines of their own, with an empty line between matrices.
static void put_separator(const struct listing *listing, int axis)
{
    int rank = listing->array->shape.rank;
    if (axis == rank - 1)
        fputs(", ", listing->text);
    else
        fprintf(listing->text, ",\n%s%*s", axis < rank - 2 ? "\n" : "", axis + 1, "");
}

// `outer` is the flat index over the axes before `axis`.
static void put_block(struct listing *listing, int axis, int64_t outer)
{
    if (axis == listing->array->shape.rank) {
        struct lw_phrase element = element_phrase(listing->array->dtype, listing->elements, outer);
        int width = fprintf(listing->text, "%*s", listing->width, element.text);
        listing->widest = width > listing->widest ? width : listing->widest;
        return;
    }
    int64_t extent = listing->array->shape.extent[axis];
    fputc('[', listing->text);
    for (int64_t i = 0; i < extent; i++) {
        if (i > 0)
            put_separator(listing, axis);
        if (listing->shortened && i == SHOWN_AT_EACH_END && i < extent - SHOWN_AT_EACH_END) {
            fputs("...", listing->text);
            put_separator(listing, axis);
            i = extent - SHOWN_AT_EACH_END;
        }
        put_block(listing, axis + 1, outer * listing->capacity->extent[axis] + i);
    }
    fputc(']', listing->text);
}

static void put_item(FILE *text, const struct lw_print *config, int64_t iteration, const void *item)
{
    struct lw_array filled = config->array;
    const struct lw_array *array = &filled;
    int counted = lw_array_counted_axis(array);
    if (counted >= 0)
        filled.shape.extent[counted] =
            lw_count_at(&array->axes[counted]->count, array->shape.extent[counted], iteration);
    int64_t count = lw_shape_count(&array->shape);
    struct listing listing = {array, &config->array.shape, item, text,
                              .shortened = count > MOST_IN_FULL};
    bool is_table = count > 0 && array->shape.rank > 1;
    if (is_table) { // a draft, to find the width that lines the columns up
        put_block(&listing, 0, 0);
        listing.width = listing.widest;
        fseek(text, 0, SEEK_SET);
    }
    lw_put_escaped(config->label, text);
    if (config->in_loop)
        fprintf(text, " (iteration %" PRId64 ")", iteration);
    if (count == 0 || listing.shortened)
        fprintf(text, ", %s", lw_array_phrase(array).text);
    fputs(is_table ? ":\n" : ": ", text);
    if (count > 0)
        put_block(&listing, 0, 0);
    fputs(count > 0 ? "\n" : "[]\n", text);
}

static bool print_item(struct printer *printer, int64_t iteration, const void *item,
                       struct lw_error *error)
{
    char *bytes = NULL;
    size_t count = 0;
    FILE *text = open_memstream(&bytes, &count);
    if (!text)
        return lw_fail_memory(error);
    put_item(text, printer->config, iteration, item);
    bool complete = !ferror(text);
    struct lw_file *file = &printer->output.file;
    bool printed = fclose(text) == 0 && complete
                       ? lw_file_write(file, file->size, count, bytes, error)
                       : lw_fail_memory(error);
    free(bytes);
    return printed;
}

static bool print_items(void *state, int64_t first, int64_t count, const void *from,
                        struct lw_error *error)
{
    struct printer *printer = state;
    const struct lw_array *array = &printer->config->array;
    size_t item_bytes = lw_shape_bytes(&array->shape, array->dtype);
    for (int64_t i = 0; i < count; i++)
        if (!print_item(printer, first + i, (const char *)from + (size_t)i * item_bytes, error))
            return false;
    return true;
}

static void close_printer(void *state)
{
    struct printer *printer = state;
    lw_output_close(&printer->output, false);
    free(printer);
}

static bool open_printer(const void *settings, const struct lw_stream_context *io, void **state,
                         struct lw_error *error)
{
    static const struct lw_destination standard_output = {.path = "-", .name = "standard output"};
    struct printer *printer = malloc(sizeof *printer);
    if (!printer)
        return lw_fail_memory(error);
    printer->config = settings;
    if (!lw_output_open(&printer->output, &standard_output, io->cancel, error)) {
        close_printer(printer);
        return false;
    }
    *state = printer;
    return true;
}

struct lw_sink lw_print_sink(const struct lw_print *print)
{
    return (struct lw_sink){
        .settings = print, .open = open_printer, .write = print_items, .close = close_printer};
}
