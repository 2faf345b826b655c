#include "nodes/data/formats/format.h"

#ifdef LW_HAVE_HDF5
#include "nodes/data/formats/hdf5/reader.h"
#include "nodes/data/formats/hdf5/writer.h"
#endif

const struct lw_format lw_format_hdf5 = {
    .extensions = (const char *const[]){".h5", ".hdf5", ".hdf", ".mat", ".nxs", NULL},
    .read_keys = (const char *const[]){"dataset", "time_axis", NULL},
#ifdef LW_HAVE_HDF5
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
#else
    .missing_package = "libhdf5-dev",
#endif
};
