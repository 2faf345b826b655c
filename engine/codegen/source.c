#include "codegen/source.h"

#include "codegen/kernel.h"

void lw_source_add(struct lw_source_text *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *piece = lw_arena_vformat(source->arena, format, arguments);
    va_end(arguments);
    for (; *piece; piece++)
        LW_PUSH(source->arena, source->text, *piece);
}

void lw_source_add_index_type(struct lw_source_text *source, int64_t largest)
{
    // The spare bit is for the threads of the last group that lie past the end.
    lw_source_add(source, "typedef %s index_t;\n\n", largest <= INT32_MAX ? "u32" : "u64");
}

void lw_source_add_entry(struct lw_source_text *source, enum lw_dtype output,
                         const struct lw_view *inputs, size_t input_count, bool in_place)
{
    const char *aliasing = in_place ? "" : "RESTRICT ";
    lw_source_add(source, "KERNEL(%d) " LW_KERNEL_ENTRY "(GLOBAL %s *%sout,\n", LW_GROUP_THREADS,
                  lw_source_type(output), aliasing);
    for (size_t i = 0; i < input_count; i++)
        lw_source_add(source, "    GLOBAL const %s *%sin%zu,\n", lw_source_type(inputs[i].dtype),
                      aliasing, i);
    lw_source_add(source, "    i64 iterations)\n{\n");
}

const char *lw_source_finish(struct lw_source_text *source)
{
    lw_source_add(source, "}\n");
    return lw_arena_string(source->arena, source->text.items, source->text.count);
}

const char *lw_source_type(enum lw_dtype dtype)
{
    return lw_dtype_name(dtype == LW_BOOL ? LW_U8 : dtype);
}
