// MAT files of versions 4 and 5, in this machine's byte order.
#include <string.h>

#include "base/text.h"
#include "io/storage.h"
#include "targets.h"

enum {
    INT8 = 1,
    UINT8 = 2,
    INT32 = 5,
    UINT32 = 6,
    DOUBLE = 9,
    MATRIX = 14,
};

enum {
    CELL_CLASS = 1,
    STRUCT_CLASS = 2,
    CHAR_CLASS = 4,
    SPARSE_CLASS = 5,
    DOUBLE_CLASS = 6,
    UINT8_CLASS = 9,
    OPAQUE_CLASS = 17,
    LOGICAL = 0x200,
    COMPLEX = 0x800,
};

#define PUT(file, type, ...) \
    lw_strbuf_append(file, (const char *)(type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

#define ELEMENT(file, code, type, ...) \
    put_element(file, code, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void put_element(struct lw_strbuf *file, uint32_t type, const void *data, size_t bytes)
{
    if (bytes > 0 && bytes <= 4)
        PUT(file, uint32_t, (uint32_t)bytes << 16 | type);
    else
        PUT(file, uint32_t, type, (uint32_t)bytes);
    lw_strbuf_append(file, data, bytes);
    lw_strbuf_append(file, (char[8]){0}, -file->length % 8);
}

// Gives what end_array needs.
static size_t begin_array(struct lw_strbuf *file, uint32_t flags, const char *name, int32_t rows,
                          int32_t columns)
{
    PUT(file, uint32_t, MATRIX, 0);
    size_t start = file->length;
    ELEMENT(file, UINT32, uint32_t, flags, flags == SPARSE_CLASS ? 3 : 0);
    if (flags != OPAQUE_CLASS)
        ELEMENT(file, INT32, int32_t, rows, columns);
    put_element(file, INT8, name, strlen(name));
    return start;
}

static void end_array(struct lw_strbuf *file, size_t start)
{
    uint32_t bytes = (uint32_t)(file->length - start);
    memcpy(file->text + start - sizeof bytes, &bytes, sizeof bytes);
}

static void put_complex(struct lw_strbuf *file, const char *name)
{
    size_t start = begin_array(file, DOUBLE_CLASS | COMPLEX, name, 2, 2);
    ELEMENT(file, DOUBLE, double, 1, 2.5, 3, 4);
    ELEMENT(file, UINT8, uint8_t, 5, 6, 7, 8);
    end_array(file, start);
}

static void put_sparse(struct lw_strbuf *file, const char *name)
{
    size_t start = begin_array(file, SPARSE_CLASS, name, 3, 2);
    ELEMENT(file, INT32, int32_t, 0, 2, 1);
    ELEMENT(file, INT32, int32_t, 0, 2, 3);
    ELEMENT(file, DOUBLE, double, 1, 2, 3);
    end_array(file, start);
}

static void put_flags(struct lw_strbuf *file, const char *name)
{
    size_t start = begin_array(file, UINT8_CLASS | LOGICAL, name, 1, 5);
    ELEMENT(file, UINT8, uint8_t, 1, 0, 0, 1, 1);
    end_array(file, start);
}

static void put_struct(struct lw_strbuf *file, const char *name)
{
    size_t start = begin_array(file, STRUCT_CLASS, name, 1, 1);
    ELEMENT(file, INT32, int32_t, 2);
    put_element(file, INT8, "c\0o\0x", 6);
    size_t cell = begin_array(file, CELL_CLASS, "", 1, 2);
    put_sparse(file, "");
    size_t text = begin_array(file, CHAR_CLASS, "", 1, 2);
    ELEMENT(file, UINT8, uint8_t, 'h', 'i');
    end_array(file, text);
    end_array(file, cell);
    size_t object = begin_array(file, OPAQUE_CLASS, "", 0, 0);
    put_element(file, INT8, "MCOS", 4);
    put_element(file, INT8, "string", 6);
    put_flags(file, "");
    end_array(file, object);
    put_complex(file, "");
    end_array(file, start);
}

static void sow_version_4(struct seeds *seeds, uint32_t type, uint32_t columns, uint32_t is_complex)
{
    struct lw_strbuf file = {.arena = seeds->arena};
    PUT(&file, uint32_t, 1000 * LW_HOST_IS_BIG_ENDIAN + type, 3, columns, is_complex, 2);
    PUT(&file, char, 'x', 0);
    PUT(&file, double, 2, 1, 4, 3, 1, 5, 7, 8, 0, 1, 2, 0);
    LW_PUSH(seeds->arena, seeds->all, (struct seed){file.text, file.length});
}

void sow_mat(struct seeds *seeds)
{
    void (*const makers[])(struct lw_strbuf *, const char *) = {put_complex, put_sparse, put_flags,
                                                                put_struct};
    for (size_t i = 0; i < LW_COUNT(makers); i++) {
        struct lw_strbuf file = {.arena = seeds->arena};
        lw_strbuf_format(&file, "%-124s", "MATLAB 5.0 MAT-file");
        PUT(&file, uint16_t, 0x0100, 'M' << 8 | 'I');
        makers[i](&file, i % 2 ? "x" : "longer_name");
        LW_PUSH(seeds->arena, seeds->all, (struct seed){file.text, file.length});
    }
    sow_version_4(seeds, 0, 2, 1);
    sow_version_4(seeds, 2, 4, 0);
}
