// Succeeds if it can load the CPU back end, and prints the reason if not.
#include <stdio.h>
#include <stdlib.h>

#include "device/choose.h"

int main(void)
{
    struct lw_error error;
    if (lw_backend_load("cpu", &error))
        return EXIT_SUCCESS;
    puts(error.message);
    return EXIT_FAILURE;
}
