#include "io/formats/hdf5/reader.h"
#include "io/formats/hdf5/writer.h"
#include "io/formats/module.h"

const void *const lw_module_table = &(const struct lw_codec){
    .open = lw_hdf5_open_reader,
    .list = lw_hdf5_list,
    .writer = {.plan = lw_hdf5_plan,
               .open = lw_hdf5_open_writer,
               .add = lw_hdf5_add,
               .accepted = lw_hdf5_accepted,
               .length = lw_hdf5_length,
               .close = lw_hdf5_close_writer,
               .state_size = sizeof(struct lw_hdf5_output),
               .joins_short = true},
};
