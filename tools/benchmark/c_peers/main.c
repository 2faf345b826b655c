// Runs the named peer and prints its seconds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

static const struct peer *const peers[] = {&peer_link, &peer_read, &peer_blocking, &peer_sgemm,
                                           NULL};

int main(int argc, char **argv)
{
    for (const struct peer *const *peer = peers; *peer; peer++) {
        if (argc == 2 + (*peer)->argument_count && strcmp(argv[1], (*peer)->name) == 0) {
            printf("%.9f\n", (*peer)->run(argv + 2));
            return EXIT_SUCCESS;
        }
    }
    for (const struct peer *const *peer = peers; *peer; peer++)
        fprintf(stderr, "usage: peers %s %s\n", (*peer)->name, (*peer)->usage);
    return 2;
}
