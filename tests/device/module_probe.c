// A library that loads the CPU back end from wherever it lies itself.
#include "device/choose.h"

__attribute__((visibility("default"))) bool probe(struct lw_error *error);

bool probe(struct lw_error *error)
{
    return lw_backend_load("cpu", error) != NULL;
}
