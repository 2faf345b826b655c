// libsndfile reading a struct lw_file, so that its failures keep their causes and codes.
#pragma once

#include <sndfile.h>

#include "io/formats/wav/riff.h"

// Start with `file`. It must stay in place while open.
struct lw_sound {
    const struct lw_file *file;
    SF_INFO info;
    SNDFILE *handle;
    struct lw_riff_surplus surplus;
    int64_t position;
    bool failed;
    struct lw_error failure;
};

bool lw_sound_open(struct lw_sound *sound, struct lw_error *error);

// The outcome of the calls to libsndfile since the last check, given whether they seemed to
// succeed.
bool lw_sound_check(struct lw_sound *sound, bool succeeded, struct lw_error *error);

// Takes one that is not open.
void lw_sound_close(struct lw_sound *sound);
