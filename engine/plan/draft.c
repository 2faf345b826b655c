#include "plan/fusion.h"

#include <string.h>

// A longer expression would run out of registers, and be slow to compile.
enum {
    MOST_TERMS = 400
};

bool lw_instruction_maps(const struct lw_instruction *instruction)
{
    return (lw_instruction_is(instruction, LW_OP_MAP) ||
            lw_instruction_copies(instruction, LW_COPY_WITHIN)) &&
           instruction->output->bytes > 0;
}

const struct lw_expr *lw_instruction_expr(struct lw_arena *arena,
                                          const struct lw_instruction *instruction)
{
    const struct lw_op *op = &instruction->op;
    return op->kind == LW_OP_MAP ? op->map : lw_expr_input(arena, 0, op->output.dtype);
}

static bool names_input(const struct lw_expr *term)
{
    return term->kind == LW_EXPR_INPUT || term->kind == LW_EXPR_GATHER;
}

static const struct lw_expr *add_term(struct lw_draft *draft, const struct lw_expr *model)
{
    struct lw_expr *term = lw_arena_copy(draft->arena, model, sizeof *model);
    if (names_input(term) || term->kind == LW_EXPR_INDEX)
        LW_PUSH(draft->arena, draft->leaves, term);
    draft->term_count++;
    return term;
}

static bool same_operand(const struct lw_operand *a, const struct lw_operand *b)
{
    const struct lw_view *x = &a->view;
    const struct lw_view *y = &b->view;
    return a->value == b->value && x->dtype == y->dtype && x->offset == y->offset &&
           x->gather_extent == y->gather_extent && x->gather_stride == y->gather_stride &&
           memcmp(x->stride, y->stride, (size_t)x->shape.rank * sizeof *x->stride) == 0;
}

static size_t add_input(struct lw_draft *draft, const struct lw_operand *input)
{
    for (size_t i = 0; i < draft->input_count; i++)
        if (same_operand(&draft->inputs[i], input))
            return i;
    draft->inputs[draft->input_count] = *input;
    return draft->input_count++;
}

static void remove_input(struct lw_draft *draft, size_t input)
{
    lw_draft_swap_inputs(draft, input, --draft->input_count);
}

void lw_draft_swap_inputs(struct lw_draft *draft, size_t a, size_t b)
{
    struct lw_operand was_a = draft->inputs[a];
    draft->inputs[a] = draft->inputs[b];
    draft->inputs[b] = was_a;
    LW_EACH (leaf, draft->leaves)
        if (names_input(*leaf) && ((*leaf)->input == a || (*leaf)->input == b))
            (*leaf)->input = a + b - (*leaf)->input;
}

// Maps an expression's inputs and axes to those of the draft.
struct translation {
    size_t inputs[LW_MAX_INPUTS];
    const struct lw_reindexing *reindexing; // NULL if the axes are the draft's own

    // For an expression that is read through a gather: the index, and the inputs that move with it.
    const struct lw_expr *steps;
    int64_t gather_extent;
    bool moves[LW_MAX_INPUTS];
};

static const struct lw_expr *add_multiple(struct lw_draft *draft, const struct lw_expr *sum,
                                          const struct lw_expr *x, int64_t times)
{
    if (times != 1)
        x = lw_expr_with(draft->arena, LW_EXPR_MULTIPLY, x, (uint64_t)times);
    return sum ? lw_expr_binary(draft->arena, LW_EXPR_ADD, sum, x) : x;
}

// The index along `axis`, from the draft's own indices and their motions.
static const struct lw_expr *linear_index(struct lw_draft *draft, const struct lw_motion *motions,
                                          int axis, int64_t origin)
{
    const struct lw_expr *first = lw_expr_integer(draft->arena, (uint64_t)origin, LW_I64);
    const struct lw_expr *sum = origin ? first : NULL;
    for (int own = 0; own < draft->domain.rank; own++) {
        struct lw_expr index = {.kind = LW_EXPR_INDEX, .dtype = LW_I64, .axis = own};
        if (motions[own].axis == axis && motions[own].steps)
            sum = add_multiple(draft, sum, add_term(draft, &index), motions[own].steps);
    }
    return sum ? sum : first;
}

static const struct lw_expr *translate_index(struct lw_draft *draft, const struct translation *how,
                                             int axis)
{
    const struct lw_reindexing *reindexing = how->reindexing;
    const struct lw_expr *index =
        linear_index(draft, reindexing->motion, axis, reindexing->origin[axis]);
    if (!how->steps || reindexing->gather.axis != axis || !reindexing->gather.steps)
        return index;
    const struct lw_expr *clamped = lw_expr_with(draft->arena, LW_EXPR_MAX, how->steps, 0);
    clamped = lw_expr_with(draft->arena, LW_EXPR_MIN, clamped, (uint64_t)how->gather_extent - 1);
    return add_multiple(draft, index, clamped, reindexing->gather.steps);
}

static const struct lw_expr *translate(struct lw_draft *draft, const lw_terms *terms,
                                       const struct translation *how)
{
    const struct lw_expr **made = LW_NEW_ARRAY(draft->arena, const struct lw_expr *, terms->count);
    for (size_t i = 0; i < terms->count; i++) {
        struct lw_expr term = *terms->items[i].expr;
        for (size_t arg = 0; arg < terms->items[i].arg_count; arg++)
            term.args[arg] = made[terms->items[i].args[arg]];
        if (term.kind == LW_EXPR_INPUT && how->steps && how->moves[term.input]) {
            term.kind = LW_EXPR_GATHER;
            term.args[0] = how->steps;
        }
        if (names_input(&term))
            term.input = how->inputs[term.input];
        made[i] = term.kind == LW_EXPR_INDEX && how->reindexing
                      ? translate_index(draft, how, term.axis)
                      : add_term(draft, &term);
    }
    return made[terms->count - 1];
}

void lw_draft_of(struct lw_draft *draft, struct lw_arena *arena, const struct lw_instruction *map)
{
    *draft = (struct lw_draft){.arena = arena,
                               .domain = lw_op_domain(&map->op),
                               .kept_rank = map->op.output.shape.rank,
                               .fold = map->op.fold.kind};
    struct translation how = {0};
    for (size_t i = 0; i < map->input_count; i++)
        how.inputs[i] = add_input(draft, &(struct lw_operand){map->inputs[i], map->op.inputs[i]});
    lw_terms terms = lw_terms_of(arena, lw_instruction_expr(arena, map));
    draft->expr = translate(draft, &terms, &how);
}

void lw_draft_reading(struct lw_draft *draft, struct lw_arena *arena, struct lw_operand input)
{
    *draft = (struct lw_draft){
        .arena = arena, .domain = input.view.shape, .kept_rank = input.view.shape.rank};
    draft->expr = add_term(draft, lw_expr_input(arena, add_input(draft, &input), input.view.dtype));
}

size_t lw_draft_reads(const struct lw_draft *draft, size_t input, bool *gathers)
{
    size_t gathered = 0;
    bool is_read = false;
    LW_EACH (leaf, draft->leaves) {
        is_read |= (*leaf)->kind == LW_EXPR_INPUT && (*leaf)->input == input;
        gathered += (*leaf)->kind == LW_EXPR_GATHER && (*leaf)->input == input;
    }
    *gathers = gathered > 0;
    return gathered + is_read;
}

// A view of the same elements in a new shape, whose axes move along the old ones as `motions` says.
static struct lw_view moved(const struct lw_view *view, const struct lw_shape *shape,
                            const struct lw_motion *motions)
{
    struct lw_view result = *view;
    result.shape = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        result.stride[axis] = motions[axis].steps * view->stride[motions[axis].axis];
    return result;
}

// Overwrites a leaf with a term that was just made, and that nothing else names.
static void replace(struct lw_draft *draft, struct lw_expr *leaf, const struct lw_expr *fresh)
{
    *leaf = *fresh;
    if (draft->leaves.items[draft->leaves.count - 1] == fresh)
        draft->leaves.count--;
}

void lw_draft_cut(struct lw_draft *draft, const struct lw_reindexing *reindexing)
{
    if (reindexing->shape.rank == draft->domain.rank)
        return;
    int kept_before = draft->kept_rank;
    draft->domain = reindexing->shape;
    draft->kept_rank = 0;
    for (int axis = 0; axis < draft->domain.rank; axis++)
        draft->kept_rank += reindexing->cut_from[axis].axis < kept_before;
    for (size_t i = 0; i < draft->input_count; i++)
        draft->inputs[i].view = moved(&draft->inputs[i].view, &draft->domain, reindexing->cut_from);
    for (size_t i = 0, count = draft->leaves.count; i < count; i++) {
        struct lw_expr *leaf = draft->leaves.items[i];
        if (leaf->kind == LW_EXPR_INDEX)
            replace(draft, leaf, linear_index(draft, reindexing->cut_from, leaf->axis, 0));
    }
}

// The map's shape, with two neighbouring axes merged wherever the map treats them as one.
static struct lw_shape merged_shape(const struct lw_op *map, const lw_terms *terms)
{
    bool is_indexed[LW_MAX_RANK] = {false};
    LW_EACH (term, *terms)
        if (term->expr->kind == LW_EXPR_INDEX)
            is_indexed[term->expr->axis] = true;
    struct lw_shape shape = map->output.shape;
    for (int inner = shape.rank - 1, outer = inner - 1; outer >= 0; outer--) {
        if (shape.extent[outer] == 1)
            continue;
        bool merges = !is_indexed[outer] && !is_indexed[inner] && shape.extent[inner] > 1;
        for (const struct lw_view *view = map->inputs; view < map->inputs + map->input_count;
             view++)
            merges = merges && view->stride[outer] == view->stride[inner] * shape.extent[inner];
        if (merges) {
            shape.extent[inner] *= shape.extent[outer];
            shape.extent[outer] = 1;
        } else {
            inner = outer;
        }
    }
    return shape;
}

static int64_t gather_stride(const struct lw_view *view, const struct lw_reindexing *reindexing)
{
    return reindexing->gather.steps * view->stride[reindexing->gather.axis];
}

static void adopt_inputs(struct lw_draft *draft, const struct lw_instruction *maker,
                         struct translation *how)
{
    const struct lw_reindexing *reindexing = how->reindexing;
    for (size_t i = 0; i < maker->input_count; i++) {
        const struct lw_view *view = &maker->op.inputs[i];
        struct lw_operand input = {maker->inputs[i],
                                   moved(view, &draft->domain, reindexing->motion)};
        for (int axis = 0; axis < view->shape.rank; axis++)
            input.view.offset += reindexing->origin[axis] * view->stride[axis];
        how->moves[i] = gather_stride(view, reindexing) != 0;
        if (how->moves[i]) {
            input.view.gather_extent = how->gather_extent;
            input.view.gather_stride = gather_stride(view, reindexing);
        }
        how->inputs[i] = add_input(draft, &input);
    }
}

static void substitute(struct lw_draft *draft, size_t input, const lw_terms *terms,
                       struct translation *how)
{
    const struct lw_expr *ungathered = NULL;
    for (size_t i = 0, count = draft->leaves.count; i < count; i++) {
        struct lw_expr *leaf = draft->leaves.items[i];
        if (!names_input(leaf) || leaf->input != input)
            continue;
        how->steps = leaf->args[0];
        if (!how->steps && ungathered)
            *leaf = *ungathered;
        else
            replace(draft, leaf, translate(draft, terms, how));
        ungathered = how->steps ? ungathered : leaf;
    }
}

const char *lw_draft_absorb(struct lw_draft *draft, size_t input,
                            const struct lw_instruction *maker)
{
    const struct lw_view *view = &draft->inputs[input].view;
    lw_terms terms = lw_terms_of(draft->arena, lw_instruction_expr(draft->arena, maker));
    bool gathers = false;
    if (draft->input_count - 1 + maker->input_count > LW_MAX_INPUTS ||
        draft->term_count + lw_draft_reads(draft, input, &gathers) * terms.count > MOST_TERMS)
        return "the expression would be too large";
    struct lw_shape shape = merged_shape(&maker->op, &terms);
    struct lw_reindexing reindexing;
    if (view->dtype != maker->op.output.dtype || !lw_reindex(view, &shape, &reindexing) ||
        (draft->is_rigid && reindexing.shape.rank != draft->domain.rank))
        return "it is read in another layout";
    for (size_t i = 0; i < maker->input_count; i++)
        if (maker->op.inputs[i].gather_extent && gather_stride(&maker->op.inputs[i], &reindexing))
            return "both it and its reader gather";

    struct translation how = {.reindexing = &reindexing, .gather_extent = view->gather_extent};
    lw_draft_cut(draft, &reindexing);
    adopt_inputs(draft, maker, &how);
    substitute(draft, input, &terms, &how);
    remove_input(draft, input);
    return NULL;
}

struct lw_op lw_draft_op(const struct lw_draft *draft)
{
    struct lw_view *views = LW_NEW_ARRAY(draft->arena, struct lw_view, draft->input_count);
    for (size_t i = 0; i < draft->input_count; i++)
        views[i] = draft->inputs[i].view;
    struct lw_shape kept = lw_shape_slice(&draft->domain, 0, draft->kept_rank);
    return (struct lw_op){
        .kind = LW_OP_MAP,
        .output = lw_view_dense(draft->fold == LW_FOLD_ARGMAX ? LW_I64 : draft->expr->dtype, &kept),
        .inputs = views,
        .input_count = draft->input_count,
        .iterations = 1,
        .map = draft->expr,
        .fold = {draft->fold, lw_shape_slice(&draft->domain, kept.rank, draft->domain.rank)}};
}
