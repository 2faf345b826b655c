#include "io/formats/tdms/structure.h"

#include <string.h>

static void append(struct lw_tdms_encoder *encoder, const void *bytes, size_t count)
{
    struct lw_file *file = encoder->file;
    encoder->failed = encoder->failed ||
                      (count > 0 && !lw_file_write(file, file->size, count, bytes, encoder->error));
}

bool lw_tdms_flush(struct lw_tdms_encoder *encoder)
{
    append(encoder, encoder->buffer, encoder->held);
    encoder->held = 0;
    return !encoder->failed;
}

void lw_tdms_put(struct lw_tdms_encoder *encoder, const void *bytes, size_t count)
{
    encoder->total += count;
    if (!encoder->file)
        return;
    if (encoder->held + count > LW_TDMS_BUFFER)
        lw_tdms_flush(encoder);
    if (count > LW_TDMS_BUFFER) {
        append(encoder, bytes, count);
        return;
    }
    memcpy(encoder->buffer + encoder->held, bytes, count);
    encoder->held += count;
}

void lw_tdms_put_u32(struct lw_tdms_encoder *encoder, uint32_t value)
{
    lw_tdms_put(encoder, &(uint32_t){htole32(value)}, sizeof value);
}

void lw_tdms_put_u64(struct lw_tdms_encoder *encoder, uint64_t value)
{
    lw_tdms_put(encoder, &(uint64_t){htole64(value)}, sizeof value);
}

void lw_tdms_put_text(struct lw_tdms_encoder *encoder, const char *text)
{
    lw_tdms_put_u32(encoder, (uint32_t)strlen(text));
    lw_tdms_put(encoder, text, strlen(text));
}

static void put_value(struct lw_tdms_encoder *encoder, const struct lw_tdms_field *field)
{
    uint64_t bits;
    switch (field->type) {
    case LW_TDMS_STRING:
        lw_tdms_put_text(encoder, field->text);
        break;
    case LW_TDMS_F64:
        memcpy(&bits, &field->real, sizeof bits);
        lw_tdms_put_u64(encoder, bits);
        break;
    case LW_TDMS_TIMESTAMP:
        lw_tdms_put_u64(encoder, field->time.fraction);
        lw_tdms_put_u64(encoder, (uint64_t)field->time.seconds);
        break;
    default:
        lw_tdms_put_u32(encoder, field->word);
    }
}

void lw_tdms_put_fields(struct lw_tdms_encoder *encoder, const struct lw_tdms_field *fields,
                        size_t count)
{
    lw_tdms_put_u32(encoder, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        lw_tdms_put_text(encoder, fields[i].name);
        lw_tdms_put_u32(encoder, fields[i].type);
        put_value(encoder, &fields[i]);
    }
}
