#include "io/formats/sigmf/sigmf.h"

const struct lw_codec lw_sigmf_codec = {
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
