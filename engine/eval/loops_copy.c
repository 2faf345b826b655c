#include <stdlib.h>
#include <string.h>

#include "eval/loops.h"

enum {
    SHORT_RUN = 8,  // elements; a loop over fewer is mostly overhead
    LONG_RUN = 128, // elements; from here, filling beats copying one by one
};

// A rectangle as lines of elements. Steps are in bytes.
struct walk {
    int64_t lines, length;
    int64_t to_line, to_step, from_line, from_step;
};

// Inlined for each constant size, so that an element is one move.
__attribute__((always_inline)) static inline void copy_elements(char *to, const char *from,
                                                                struct walk walk, size_t size)
{
    for (int64_t line = 0; line < walk.lines; line++) {
        char *out = to + line * walk.to_line;
        const char *in = from + line * walk.from_line;
#pragma GCC unroll 8
        for (int64_t i = 0; i < walk.length; i++)
            memcpy(out + i * walk.to_step, in + i * walk.from_step, size);
    }
}

static void copy_lines(char *to, const char *from, struct walk walk, size_t size)
{
    if (walk.to_step == (int64_t)size && walk.from_step == (int64_t)size) {
        for (int64_t line = 0; line < walk.lines; line++)
            memcpy(to + line * walk.to_line, from + line * walk.from_line,
                   (size_t)walk.length * size);
    } else if (walk.to_step == (int64_t)size && walk.from_step == 0 && walk.length >= LONG_RUN) {
        for (int64_t line = 0; line < walk.lines; line++)
            lw_fill(to + line * walk.to_line, from + line * walk.from_line, walk.length, size);
    } else if (size == 1) {
        copy_elements(to, from, walk, 1);
    } else if (size == 2) {
        copy_elements(to, from, walk, 2);
    } else if (size == 4) {
        copy_elements(to, from, walk, 4);
    } else if (size == 8) {
        copy_elements(to, from, walk, 8);
    } else {
        copy_elements(to, from, walk, 16);
    }
}

// Reads in the source's memory order, unless that makes the inner loop short.
static bool goes_down_columns(struct lw_pitch pitch, int64_t rows, int64_t columns)
{
    if (rows < SHORT_RUN || columns < SHORT_RUN)
        return rows > columns;
    return pitch.row != 0 && llabs(pitch.row) < llabs(pitch.column);
}

void lw_copy_rectangle(void *to, int64_t to_row, const void *from, struct lw_pitch from_pitch,
                       int64_t rows, int64_t columns, size_t size)
{
    int64_t step = (int64_t)size;
    int64_t row = from_pitch.row * step;
    int64_t column = from_pitch.column * step;
    struct walk across = {rows, columns, to_row * step, step, row, column};
    struct walk down = {columns, rows, step, to_row * step, column, row};
    copy_lines(to, from, goes_down_columns(from_pitch, rows, columns) ? down : across, size);
}

__attribute__((always_inline)) static inline void
gather_elements(char *to, struct lw_gather gather, int64_t rows, int64_t columns, size_t size)
{
    const char *from = gather.from;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++, to += size) {
            int64_t steps = *gather.steps++;
            steps = steps < 0 ? 0 : steps;
            steps = steps < gather.extent ? steps : gather.extent - 1;
            int64_t at =
                row * gather.pitch.row + column * gather.pitch.column + steps * gather.stride;
            memcpy(to, from + at * (int64_t)size, size);
        }
}

void lw_gather_rectangle(void *to, const struct lw_gather *gather, int64_t rows, int64_t columns,
                         size_t size)
{
    if (size == 1)
        gather_elements(to, *gather, rows, columns, 1);
    else if (size == 2)
        gather_elements(to, *gather, rows, columns, 2);
    else if (size == 4)
        gather_elements(to, *gather, rows, columns, 4);
    else if (size == 8)
        gather_elements(to, *gather, rows, columns, 8);
    else
        gather_elements(to, *gather, rows, columns, 16);
}

static void count_line(int64_t *to, int64_t first, int64_t step, int64_t length)
{
#pragma omp simd
    for (int64_t i = 0; i < length; i++)
        to[i] = first + i * step;
}

void lw_count_rectangle(int64_t *to, int64_t first, struct lw_pitch pitch, int64_t rows,
                        int64_t columns)
{
    if (columns == 1)
        count_line(to, first, pitch.row, rows);
    else
        for (int64_t row = 0; row < rows; row++)
            count_line(to + row * columns, first + row * pitch.row, pitch.column, columns);
}

void lw_fill(void *to, const void *element, int64_t count, size_t size)
{
    size_t bytes = (size_t)count * size;
    if (size == 1) {
        memset(to, *(const uint8_t *)element, bytes);
        return;
    }
    memcpy(to, element, size);
    for (size_t done = size; done < bytes; done *= 2)
        memcpy((char *)to + done, to, done < bytes - done ? done : bytes - done);
}
