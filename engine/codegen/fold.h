// The kernel of a map with a fold.
#pragma once

#include "codegen/kernel.h"
#include "codegen/writer.h"

// Takes a writer with no text yet.
struct lw_kernel lw_writer_fold(struct lw_writer *writer);
