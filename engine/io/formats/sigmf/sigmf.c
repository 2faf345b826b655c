#include "io/formats/sigmf/sigmf.h"

const struct lw_format lw_format_sigmf = {
    .extensions = (const char *const[]){LW_SIGMF_META, LW_SIGMF_DATA, ".sigmf", NULL},
    .open = lw_sigmf_open,
    .writer = {.plan = lw_sigmf_plan,
               .open = lw_sigmf_create,
               .add = lw_sigmf_add,
               .accepted = lw_sigmf_accepted,
               .marking = LW_MARK_EACH_WRITE,
               .close = lw_sigmf_close,
               .state_size = sizeof(struct lw_sigmf_output),
               .pair = {LW_SIGMF_DATA, LW_SIGMF_META},
               .always_joins = true,
               .joins_short = true},
};
