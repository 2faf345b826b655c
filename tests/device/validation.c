// Each case makes one change to something valid, and names the rule that this breaks.
#include "device/cases.h"
#include "device/relay.h"
#include "device/validate.h"

struct sample {
    struct lw_op op;
    struct lw_view inputs[3];
    struct lw_memory output, input;
    struct lw_bindings bindings;
};

// Two iterations of f32 [1, 4, 4] on either side, or c64 for an FFT.
static struct sample *valid(enum lw_op_kind kind)
{
    struct sample *sample = LW_NEW(test_arena, struct sample);
    struct lw_view view = lw_view_dense(kind == LW_OP_FFT ? LW_C64 : LW_F32, SHAPE(1, 4, 4));
    sample->inputs[0] = sample->inputs[1] = sample->inputs[2] = view;
    sample->op = (struct lw_op){.kind = kind,
                                .output = view,
                                .inputs = sample->inputs,
                                .input_count = kind == LW_OP_BLAS ? 2 : 1,
                                .iterations = 2};
    if (kind == LW_OP_MAP)
        sample->op.map = lw_expr_input(test_arena, 0, LW_F32);
    if (kind == LW_OP_COPY)
        sample->op.copy = LW_COPY_WITHIN;
    if (kind == LW_OP_FFT)
        sample->op.fft.size = *SHAPE(4);
    size_t bytes = lw_view_reach(&view, 2);
    sample->output = (struct lw_memory){.handle = &sample->output, .bytes = bytes};
    sample->input = (struct lw_memory){.handle = &sample->input, .bytes = bytes};
    sample->bindings = (struct lw_bindings){
        .output = &sample->output, .inputs = {&sample->input, &sample->input}, .iterations = 2};
    return sample;
}

static const char *verdict(const struct sample *sample)
{
    bool fine = lw_op_validate(&sample->op, &last_error) &&
                lw_bindings_validate(&sample->op, &sample->bindings, false, &last_error);
    return fine ? "valid" : last_error.message;
}

// `change` is an expression in `s`, a valid sample.
#define REFUSED(kind, change, rule)        \
    do {                                   \
        struct sample *s = valid(kind);    \
        (change);                          \
        assert_contains(verdict(s), rule); \
    } while (0)

START_TEST(samples_are_valid)
{
    ck_assert_str_eq(verdict(valid(_i)), "valid");
}

START_TEST(broken_views_are_refused)
{
    REFUSED(_i, s->op.iterations = 0, "no iterations");
    REFUSED(_i, s->op.input_count = LW_MAX_INPUTS + 1, "too many inputs");
    REFUSED(_i, s->op.output.offset = 1, "output is not dense");
    REFUSED(_i, s->op.output.iteration_stride = 17, "output is not dense");
    REFUSED(_i, s->inputs[0].shape.extent[1] = 0, "empty");
    REFUSED(_i, s->inputs[0].stride[2] = -1, "before its memory");
    REFUSED(_i, s->inputs[0].stride[1] = INT64_MAX / 2, "overflows");
}

START_TEST(broken_copies_and_maps_are_refused)
{
    REFUSED(LW_OP_COPY, s->inputs[0].stride[1] = 5, "one dense input");
    REFUSED(LW_OP_COPY, s->inputs[0].dtype = LW_F64, "differ in size");
    REFUSED(LW_OP_MAP, s->inputs[0].shape.extent[1] = 3, "in shape");
    REFUSED(LW_OP_MAP, s->inputs[0].dtype = LW_I32, "wrongly typed");
    REFUSED(LW_OP_MAP, s->op.map = lw_expr_input(test_arena, 1, LW_F32), "wrongly typed");
}

START_TEST(broken_transforms_and_products_are_refused)
{
    REFUSED(LW_OP_FFT, s->inputs[0].offset = 1, "offset 0");
    REFUSED(LW_OP_FFT, s->op.output.dtype = LW_F32, "dtypes");
    REFUSED(LW_OP_FFT, s->inputs[0].dtype = LW_F32, "shapes");
    REFUSED(LW_OP_FFT, s->op.fft.size = *SHAPE(2, 4), "shapes");
    REFUSED(LW_OP_BLAS, s->op.blas.beta.real = 1, "unless beta is 0");
    REFUSED(LW_OP_BLAS, s->inputs[1].shape.extent[1] = 3, "a and b");
    REFUSED(LW_OP_BLAS, s->inputs[1].stride[1] = 5, "a and b");
}

START_TEST(unfit_memory_is_refused)
{
    REFUSED(_i, s->bindings.iterations = 3, "iterations");
    REFUSED(_i, s->bindings.inputs[0] = NULL, "no memory");
    REFUSED(_i, s->input.bytes--, "overrun");
    REFUSED(_i, s->output.bytes--, "overrun");
    REFUSED(_i, s->input.kind = LW_MEMORY_PINNED, "not on the device");
    REFUSED(_i, s->bindings.output = &s->input, "overwrite an input");
    REFUSED(_i, s->op.in_place = true, "other memory");
}

START_TEST(wrappers_refuse_before_the_back_end_sees_anything)
{
    struct relay relay;
    must(relay_open(&relay, "test"));
    struct lw_prepared *prepared = NULL;
    must_fail(
        lw_op_prepare(relay.device, copy_op(LW_COPY_WITHIN, 0), relay.up, &prepared, &last_error),
        "empty");
    struct lw_bindings backwards = {
        .output = &relay.sent, .inputs = {&relay.stored}, .iterations = 1};
    must_fail(lw_op_submit(relay.device, relay.to_device, &backwards, &last_error),
              "not on the device");
    must(relay_close(&relay));
}

void add_validation_tests(TCase *tests)
{
    tcase_add_loop_test(tests, samples_are_valid, 0, LW_OP_BLAS + 1);
    tcase_add_loop_test(tests, broken_views_are_refused, 0, LW_OP_BLAS + 1);
    tcase_add_test(tests, broken_copies_and_maps_are_refused);
    tcase_add_test(tests, broken_transforms_and_products_are_refused);
    tcase_add_loop_test(tests, unfit_memory_is_refused, 0, LW_OP_BLAS + 1);
    tcase_add_test(tests, wrappers_refuse_before_the_back_end_sees_anything);
}
