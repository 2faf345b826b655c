// Reads a variable of a MAT file of version 4 to 7.
//
// A compressed variable can only be inflated from its start, so the first read loads all of it.
#include <string.h>

#include "io/formats/matlab/internal.h"
#include "io/formats/module.h"
#include "io/formats/support.h"

static const struct kind {
    enum matio_classes class;
    enum matio_types type;
    enum lw_dtype dtype;
} kinds[] = {
    {MAT_C_DOUBLE, MAT_T_DOUBLE, LW_F64}, {MAT_C_SINGLE, MAT_T_SINGLE, LW_F32},
    {MAT_C_INT8, MAT_T_INT8, LW_I8},      {MAT_C_UINT8, MAT_T_UINT8, LW_U8},
    {MAT_C_INT16, MAT_T_INT16, LW_I16},   {MAT_C_UINT16, MAT_T_UINT16, LW_U16},
    {MAT_C_INT32, MAT_T_INT32, LW_I32},   {MAT_C_UINT32, MAT_T_UINT32, LW_U32},
    {MAT_C_INT64, MAT_T_INT64, LW_I64},   {MAT_C_UINT64, MAT_T_UINT64, LW_U64},
};

// The dtype that has this class or this type, or else f64.
static enum lw_dtype dtype_of(enum matio_classes class, enum matio_types type)
{
    for (size_t i = 0; i < LW_COUNT(kinds); i++)
        if (kinds[i].class == class || kinds[i].type == type)
            return kinds[i].dtype;
    return LW_F64;
}

// What the variable holds, or NULL if that is numbers.
static const char *noun_of(const matvar_t *info)
{
    switch (info->class_type) {
    case MAT_C_CHAR:
        return "text, and not numbers";
    case MAT_C_CELL:
    case MAT_C_STRUCT:
        return "a cell array or a struct array; save the array that you need as a variable";
    default:
        return info->class_type == MAT_C_OBJECT || info->class_type > MAT_C_UINT64
                   ? "a MATLAB object, and not numbers"
                   : NULL;
    }
}

// Part 0 is the real one.
static const char *part_of(const matvar_t *info, const void *data, int part)
{
    const mat_complex_split_t *split = data;
    return !info->isComplex ? data : part ? split->Im : split->Re;
}

static bool read_full(void *state, int64_t position, size_t bytes, void *into,
                      struct lw_error *error)
{
    struct lw_mat_variable *variable = state;
    const matvar_t *info = variable->info;
    if (bytes == 0 || !lw_mat_load(variable, error))
        return bytes == 0;
    if (!info->isComplex) {
        memcpy(into, (const char *)info->data + position, bytes);
        return true;
    }
    size_t size = Mat_SizeOfClass((int)info->class_type);
    for (int part = 0; part < 2; part++) {
        const char *from = part_of(info, info->data, part) + position / 2;
        for (size_t done = 0; done < bytes / 2; done += size)
            memcpy((char *)into + 2 * done + (size_t)part * size, from + done, size);
    }
    return true;
}

// Version 4 has only the class double, and so the type of its stored numbers gives the dtype.
static bool open_full(struct lw_mat_variable *variable, struct lw_reader *reader,
                      struct lw_error *error)
{
    const matvar_t *info = variable->info;
    enum lw_dtype loaded = dtype_of(info->class_type, MAT_T_UNKNOWN);
    enum lw_dtype dtype =
        variable->place.is_version_4 ? dtype_of(MAT_C_EMPTY, info->data_type) : loaded;
    struct lw_shape shape = {.rank = 2};
    if (info->class_type != MAT_C_EMPTY && info->rank <= LW_MAX_RANK)
        for (shape.rank = 0; shape.rank < info->rank; shape.rank++)
            shape.extent[shape.rank] = (int64_t)info->dims[shape.rank];
    if (info->rank > LW_MAX_RANK || !lw_shape_fits(&shape, LW_C128))
        return lw_fail(error, LW_CODE_FILE_IO,
                       "'%s' in %s has more than %d axes, or a size that overflows 63 bits",
                       variable->path, reader->name, LW_MAX_RANK);
    if (info->isComplex)
        dtype = lw_dtype_complex(dtype);
    else if (info->isLogical)
        dtype = LW_BOOL;
    bool paired = info->isComplex && !lw_dtype_is_floating(loaded);
    reader->array = (struct lw_array){.dtype = dtype, .shape = shape};
    reader->storage =
        (struct lw_storage){.dtype = info->isComplex && !paired ? lw_dtype_complex(loaded) : loaded,
                            .order = LW_COLUMN_MAJOR,
                            .paired = paired};
    reader->may_be_empty = true;
    reader->read = read_full;
    reader->state = variable;
    return true;
}

// The library leaves a sparse matrix's numbers in the type in which they are stored.
static double number_at(const matvar_t *info, int part, size_t index)
{
    const char *numbers = part_of(info, ((const mat_sparse_t *)info->data)->data, part);
    enum lw_dtype dtype = dtype_of(MAT_C_EMPTY, info->data_type);
    return lw_stored_number(numbers + index * lw_dtype_size(dtype), dtype, false);
}

static bool take_columns(struct lw_arena *arena, const matvar_t *info, struct lw_sparse *sparse)
{
    const mat_sparse_t *held = info->data;
    if (info->rank != 2 || held->njc <= info->dims[1] || !held->jc || held->jc[0] != 0)
        return false;
    *sparse = (struct lw_sparse){(int64_t)info->dims[0], (int64_t)info->dims[1],
                                 .dtype = info->isComplex   ? LW_C128
                                          : info->isLogical ? LW_BOOL
                                                            : LW_F64};
    for (int64_t column = 0; column < sparse->columns; column++) {
        size_t end = held->jc[column + 1];
        if (end < held->jc[column] || end > held->nir || end > held->ndata)
            return false;
        for (size_t i = held->jc[column]; i < end; i++)
            LW_PUSH(arena, sparse->entries,
                    (struct lw_sparse_entry){
                        held->ir[i],
                        column,
                        {number_at(info, 0, i), info->isComplex ? number_at(info, 1, i) : 0}});
    }
    return true;
}

static int64_t whole(double number)
{
    return number >= 0 && number <= INT32_MAX ? (int64_t)number : -1;
}

// In version 4 a sparse matrix is a table of rows and columns from 1, and of values. Its last row
// is the shape.
static bool take_table(struct lw_arena *arena, const matvar_t *info, struct lw_sparse *sparse)
{
    size_t count = info->dims[0];
    bool is_complex = info->dims[1] == 4;
    if (count == 0 || info->isComplex || !(is_complex || info->dims[1] == 3))
        return false;
    const double *rows = info->data;
    const double *columns = rows + count;
    const double *values = columns + count;
    *sparse = (struct lw_sparse){whole(rows[count - 1]), whole(columns[count - 1]),
                                 .dtype = is_complex ? LW_C128 : LW_F64};
    for (size_t i = 0; i + 1 < count; i++)
        LW_PUSH(arena, sparse->entries,
                (struct lw_sparse_entry){whole(rows[i]) - 1,
                                         whole(columns[i]) - 1,
                                         {values[i], is_complex ? values[count + i] : 0}});
    return true;
}

// The library takes version 4's entries to be sorted, which SciPy's are not. So it is asked for the
// table as it stands.
static bool open_sparse(struct lw_arena *arena, struct lw_mat_variable *variable,
                        struct lw_reader *reader, struct lw_error *error)
{
    struct lw_sparse *sparse = LW_NEW(arena, struct lw_sparse);
    bool is_table = variable->place.is_version_4;
    if (is_table)
        variable->info->class_type = MAT_C_DOUBLE;
    return lw_mat_load(variable, error) &&
           (((is_table ? take_table : take_columns)(arena, variable->info, sparse) &&
             lw_reader_use_sparse(reader, sparse)) ||
            lw_mat_damaged(variable, error));
}

static bool open_variable(struct lw_arena *arena, struct lw_mat_variable *variable,
                          struct lw_reader *reader, struct lw_error *error)
{
    const char *noun = noun_of(variable->info);
    if (noun)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "'%s' in %s holds %s", variable->path,
                       reader->name, noun);
    return variable->info->class_type == MAT_C_SPARSE ? open_sparse(arena, variable, reader, error)
                                                      : open_full(variable, reader, error);
}

static struct lw_contents names_of(struct lw_arena *arena, const struct lw_mat_variables *variables,
                                   bool numbers_only)
{
    struct lw_contents contents = {.key = "dataset"};
    LW_EACH (variable, variables->all)
        if (!numbers_only || !noun_of(variable->info))
            LW_PUSH(arena, contents.parts, (struct lw_part){.name = variable->path});
    return contents;
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    struct lw_mat_variables variables = {0};
    const char *path = options->dataset;
    if (!lw_mat_find_variables(arena, file, path, &variables, error))
        return false;
    struct lw_contents contents = names_of(arena, &variables, true);
    if (!path && contents.parts.count == 0)
        contents = names_of(arena, &variables, false);
    if (!path && !(path = lw_dataset_only(arena, &contents, file->name, error)))
        return false;
    LW_EACH (variable, variables.all)
        if (strcmp(variable->path + 1, path + (path[0] == '/')) == 0)
            return open_variable(arena, variable, reader, error);
    return lw_fail(error, LW_CODE_BAD_ARGUMENT, "%s has no array '%s'; %s", file->name, path,
                   lw_dataset_suggestion(arena, &contents, path));
}

static bool list(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                 struct lw_error *error)
{
    struct lw_mat_variables variables = {0};
    if (!lw_mat_find_variables(arena, file, NULL, &variables, error))
        return false;
    *contents = names_of(arena, &variables, false);
    for (size_t i = 0; i < variables.all.count; i++) {
        struct lw_reader reader = {.name = file->name};
        bool opened = open_variable(arena, &variables.all.items[i], &reader, error);
        lw_part_describe(arena, &contents->parts.items[i], opened ? &reader : NULL, error);
    }
    return true;
}

const void *const lw_module_table = &(const struct lw_codec){.open = open_reader, .list = list};
