// Adds static assertions to a user's source, which check its entry's parameters.
#include <string.h>

#include "base/text.h"
#include "device/cuda/compile.h"

// A number's code is its size, negated if it is floating, so signs are not told apart. Any other
// type has the code 0, and passes for whatever it has the size of: it may be a vector or an enum.
static const char templates[] =
    "template <class T> struct labwire_number { enum { code = 0 }; };\n"
    "template <class T> struct labwire_number<const T> : labwire_number<T> {};\n"
    "#define LABWIRE_NUMBER(T, sign) \\\n"
    "    template <> struct labwire_number<T> { enum { code = sign (int)sizeof(T) }; };\n"
    "#define LABWIRE_INTEGER(T) LABWIRE_NUMBER(signed T, +) LABWIRE_NUMBER(unsigned T, +)\n"
    "LABWIRE_INTEGER(char) LABWIRE_INTEGER(short) LABWIRE_INTEGER(int) LABWIRE_INTEGER(long)\n"
    "LABWIRE_INTEGER(long long) LABWIRE_NUMBER(char, +) LABWIRE_NUMBER(bool, +)\n"
    "LABWIRE_NUMBER(float, -) LABWIRE_NUMBER(double, -)\n"
    "template <class T, int code, int size> struct labwire_type {\n"
    "    static const int own = labwire_number<T>::code;\n"
    "    enum { labwire_array = 0, labwire_value = sizeof(T) == size && (!own || own == code) };\n"
    "};\n"
    "template <class T, int code, int size> struct labwire_type<T *, code, size> {\n"
    "    static const int own = labwire_number<T>::code;\n"
    "    enum { labwire_array = !own || own == code, labwire_value = 0 };\n"
    "};\n"
    // A parameter or an entry that is not there is for other checks to find.
    "template <class F, int n, int code, int size>\n"
    "struct labwire_parameter { enum { labwire_array = 1, labwire_value = 1 }; };\n"
    "template <class T, class... Rest, int n, int code, int size>\n"
    "struct labwire_parameter<void (*)(T, Rest...), n, code, size>\n"
    "    : labwire_parameter<void (*)(Rest...), n - 1, code, size> {};\n"
    "template <class T, class... Rest, int code, int size>\n"
    "struct labwire_parameter<void (*)(T, Rest...), 0, code, size>\n"
    "    : labwire_type<T, code, size> {};\n"
    "template <class F> struct labwire_function;\n"
    "template <class... T> struct labwire_function<void (*)(T...)> {\n"
    "    enum { labwire_count = sizeof...(T) };\n"
    "};\n";

static const char *const type_names[LW_DTYPE_COUNT] = {
    [LW_I8] = "signed char", [LW_U8] = "unsigned char",
    [LW_I16] = "short",      [LW_U16] = "unsigned short",
    [LW_I32] = "int",        [LW_U32] = "unsigned",
    [LW_I64] = "long long",  [LW_U64] = "unsigned long long",
    [LW_F32] = "float",      [LW_F64] = "double",
    [LW_C64] = "float2",     [LW_C128] = "double2",
    [LW_BOOL] = "bool",
};

// A complex array may be declared as an array of its real type.
static int code_of(enum lw_dtype dtype)
{
    return lw_dtype_is_floating(dtype) ? -(int)lw_dtype_size(lw_dtype_real(dtype))
                                       : (int)lw_dtype_size(dtype);
}

static void add_count_checks(struct lw_strbuf *source, const struct lw_op *op)
{
    size_t count = op->input_count + 1 + op->kernel->arg_count;
    for (int too_many = 0; too_many <= 1; too_many++)
        lw_strbuf_format(
            source,
            "static_assert(labwire_function<labwire_entry>::labwire_count %s %zu, " CUDA_CHECK_MARK
            "\"'%s' has too %s parameters: it is called with %zu, which are the inputs "
            "(%zu), the output and the args (%zu)\");\n",
            too_many ? "<=" : ">=", count, op->kernel->entry, too_many ? "many" : "few", count,
            op->input_count, op->kernel->arg_count);
}

static void add_parameter_check(struct lw_strbuf *source, const struct lw_op *op, size_t index)
{
    bool is_array = index <= op->input_count;
    const char *passed = "the output";
    enum lw_dtype dtype = op->output.dtype;
    if (index < op->input_count) {
        passed = lw_arena_format(source->arena, "input %zu", index + 1);
        dtype = op->inputs[index].dtype;
    } else if (!is_array) {
        passed = lw_arena_format(source->arena, "arg %zu", index - op->input_count);
        dtype = op->kernel->args[index - op->input_count - 1].dtype;
    }
    lw_strbuf_format(
        source,
        "static_assert(labwire_parameter<labwire_entry, %zu, %d, %zu>::labwire_%s, " CUDA_CHECK_MARK
        "\"parameter %zu of '%s' must be '%s%s', since %s is %s\");\n",
        index, code_of(dtype), lw_dtype_size(dtype), is_array ? "array" : "value", index + 1,
        op->kernel->entry, type_names[dtype], is_array ? " *" : "", passed, lw_dtype_name(dtype));
}

struct cuda_source cuda_checked_source(struct lw_arena *arena, const struct lw_op *op)
{
    const struct lw_user_kernel *kernel = op->kernel;
    struct lw_strbuf source = {.arena = arena};
    lw_strbuf_format(&source, "%s#line %d\n%s\n", templates,
                     kernel->cuda.first_line > 0 ? kernel->cuda.first_line : 1, kernel->cuda.text);
    size_t checks_start = source.length;
    lw_strbuf_format(&source, "\ntypedef decltype(&%s) labwire_entry;\n", kernel->entry);
    add_count_checks(&source, op);
    for (size_t i = 0; i <= op->input_count + kernel->arg_count; i++)
        add_parameter_check(&source, op, i);
    return (struct cuda_source){lw_strbuf_text(&source), kernel->cuda.file, kernel->entry,
                                checks_start};
}
