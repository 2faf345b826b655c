#include "graph/load.h"

#include "graph/vocabulary.h"

struct reader {
    const char *subject;
    struct lw_diagnostics *diagnostics;
    struct lw_literal_array *array;
    LW_LIST(struct lw_literal_element) elements;
};

static bool measure(struct reader *reader, const struct lw_yaml *value)
{
    struct lw_shape *shape = &reader->array->shape;
    while (value->kind == LW_YAML_LIST) {
        if (shape->rank == LW_MAX_RANK) {
            lw_diagnose(reader->diagnostics, value->at, "%s is over the limit of rank %d",
                        reader->subject, LW_MAX_RANK);
            return false;
        }
        shape->extent[shape->rank++] = (int64_t)value->items.count;
        if (value->items.count == 0)
            break;
        value = value->items.items[0];
    }
    return true;
}

static bool read_element(struct reader *reader, const struct lw_yaml *value)
{
    struct lw_literal_element element = {0};
    struct lw_number number;
    bool truth;
    if (lw_parse_truth(value->text, &truth)) {
        element.real = lw_scalar_integer(truth);
    } else if (!lw_parse_scalar(value->text, &element.real)) {
        if (!lw_parse_complex(value->text, &number))
            return lw_refuse_number(reader->diagnostics, value, reader->subject,
                                    "a number or lists of numbers");
        element = (struct lw_literal_element){lw_scalar_real(number.real), number.imag};
        reader->array->is_complex = true;
    }
    LW_PUSH(reader->diagnostics->arena, reader->elements, element);
    return true;
}

// `first` is the first value at the same depth, which sets the shape.
static bool read_elements(struct reader *reader, const struct lw_yaml *value,
                          const struct lw_yaml *first)
{
    bool is_list = value->kind == LW_YAML_LIST;
    if (is_list != (first->kind == LW_YAML_LIST) || value->items.count != first->items.count) {
        lw_diagnose(reader->diagnostics, value->at, "%s is not rectangular: here it has %s",
                    reader->subject, lw_yaml_phrase(value).text);
        lw_diagnose_note(reader->diagnostics, first->at, "and here %s", lw_yaml_phrase(first).text);
        return false;
    }
    LW_EACH (item, value->items)
        if (!read_elements(reader, *item, first->items.items[0]))
            return false;
    return is_list || read_element(reader, value);
}

bool lw_read_literal_array(const struct lw_yaml *value, struct lw_literal_array *array,
                           const char *subject, struct lw_diagnostics *diagnostics)
{
    *array = (struct lw_literal_array){0};
    struct reader reader = {.subject = subject, .diagnostics = diagnostics, .array = array};
    if (value->kind == LW_YAML_INVALID || !measure(&reader, value) ||
        !read_elements(&reader, value, value))
        return false;
    array->elements = reader.elements.items;
    return true;
}
