// The parts of the WAV module, each under the name of its file.
#pragma once

#include <sndfile.h>

#include "io/file.h"

// riff.c: what libsndfile cannot do: find samples that the header does not count, write the plain
// header that old programs need with room to become RF64, and lengthen a file in place.

// What a recorder leaves when it dies before it has brought its header up to date.
struct lw_riff_surplus {
    int64_t bytes; // after the counted samples, and neither a chunk nor a tag

    // If the header counts no samples at all, it should be read with these bytes in place.
    int64_t patch_at;
    int patch_bytes; // otherwise 0
    unsigned char patch[sizeof(uint64_t)];
};

// All zero for an intact file, and for one that is no WAV file at all.
struct lw_riff_surplus lw_riff_find_surplus(const struct lw_file *file);

// What the header says of the frames. libsndfile takes them as packed, whatever their size.
struct lw_riff_frames {
    int64_t start;
    int bytes; // of each, or 0
    int64_t bytes_a_second;
};
struct lw_riff_frames lw_riff_find_frames(const struct lw_file *file);

// Where a file that libsndfile refuses goes wrong.
struct lw_riff_fault {
    int64_t position;
    const char *cause;
};
struct lw_riff_fault lw_riff_find_fault(const struct lw_file *file);

enum {
    LW_RIFF_HEAD_BYTES = 1024
};

struct lw_riff {
    struct lw_file *file;
    int64_t data_start, data_end, frame_bytes;

    // The start of the header. Its sizes change in one write, which a kill cannot tear.
    unsigned char head[LW_RIFF_HEAD_BYTES];
    int64_t head_bytes;
    int64_t fact_at; // where the head has the count of frames, or 0
    int64_t junk_at; // where the head has a JUNK chunk for RF64's sizes, or 0
};

struct lw_riff_format {
    bool is_float;
    int channels, rate, sample_bytes;
};

// Makes an empty file one of no samples. Only if it `may_widen` to RF64 does it get a JUNK chunk.
bool lw_riff_create(struct lw_riff *riff, struct lw_file *file, struct lw_riff_format format,
                    bool may_widen, struct lw_error *error);

// Writes nothing. Fails unless the samples are the file's last chunk.
bool lw_riff_resume(struct lw_riff *riff, struct lw_file *file, int64_t data_start, int64_t frames,
                    int64_t frame_bytes, struct lw_error *error);

// On failure, `kept` whole items stay.
bool lw_riff_append(struct lw_riff *riff, int64_t count, size_t item_bytes, const void *from,
                    int64_t *kept, struct lw_error *error);

// sound.c: libsndfile reading a struct lw_file, so that its failures keep their causes and codes.

// Set `file` before opening. The struct must not move while it is open.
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

// The outcome of libsndfile's calls since the last check. `succeeded` is what they returned.
bool lw_sound_check(struct lw_sound *sound, bool succeeded, struct lw_error *error);

// Does nothing if the sound is not open.
void lw_sound_close(struct lw_sound *sound);
