#include <string.h>

#include "io/formats/tdms/structure.h"
#include "targets.h"

enum {
    FIRST = LW_TDMS_METADATA | LW_TDMS_NEW_LIST | LW_TDMS_RAW_DATA,
    DAQMX = 0x80,
    I16 = 2,
    U32 = 7,
    C64 = 0x08000C,
};

struct maker {
    struct lw_arena *arena;
    LW_LIST(char) bytes;
    size_t lead_in;
    bool big_endian;
};

static void set(struct maker *maker, size_t at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        maker->bytes.items[at + (maker->big_endian ? size - 1 - i : i)] = (char)(value >> 8 * i);
}

static void put(struct maker *maker, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        LW_PUSH(maker->arena, maker->bytes, 0);
    set(maker, maker->bytes.count - size, value, size);
}

static void put_words(struct maker *maker, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(maker, words[i], sizeof words[i]);
}

#define WORDS(maker, ...) \
    put_words(maker, (uint32_t[]){__VA_ARGS__}, LW_COUNT(((uint32_t[]){__VA_ARGS__})))

static void put_letters(struct maker *maker, const char *text)
{
    for (; *text; text++)
        LW_PUSH(maker->arena, maker->bytes, *text);
}

static void put_text(struct maker *maker, const char *text)
{
    WORDS(maker, (uint32_t)strlen(text));
    put_letters(maker, text);
}

static void put_real(struct maker *maker, const char *name, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_text(maker, name);
    WORDS(maker, LW_TDMS_F64);
    put(maker, bits, sizeof bits);
}

static void put_note(struct maker *maker, const char *name, const char *text)
{
    put_text(maker, name);
    WORDS(maker, LW_TDMS_STRING);
    put_text(maker, text);
}

static void begin(struct maker *maker, uint32_t flags)
{
    maker->lead_in = maker->bytes.count;
    maker->big_endian = false;
    put_letters(maker, LW_TDMS_TAG);
    WORDS(maker, flags);
    maker->big_endian = flags & LW_TDMS_BIG_ENDIAN;
    WORDS(maker, LW_TDMS_VERSION, 0, 0, 0, 0);
}

static void end(struct maker *maker, size_t data_bytes)
{
    size_t body = maker->lead_in + LW_TDMS_LEAD_IN;
    set(maker, body - 8, maker->bytes.count - body, 8);
    for (size_t i = 0; i < data_bytes; i++)
        put(maker, maker->bytes.count, 1);
    set(maker, body - 16, maker->bytes.count - body, 8);
}

static void put_channel(struct maker *maker, const char *path, uint32_t type, uint64_t values)
{
    put_text(maker, path);
    WORDS(maker, LW_TDMS_INDEX_BYTES, type, 1);
    put(maker, values, sizeof values);
}

static void make_incremental(struct maker *maker)
{
    begin(maker, FIRST);
    WORDS(maker, 3);
    put_text(maker, "/");
    WORDS(maker, LW_TDMS_NO_DATA, 0);
    put_channel(maker, "/'g'/'it''s'", I16, 2);
    WORDS(maker, 2);
    put_real(maker, "wf_increment", 0.5);
    put_note(maker, "unit_string", "V");
    put_channel(maker, "/'g'/'b'", C64, 2);
    WORDS(maker, 0);
    end(maker, 40);
    begin(maker, LW_TDMS_RAW_DATA | LW_TDMS_INTERLEAVED | LW_TDMS_BIG_ENDIAN);
    end(maker, 30);
    begin(maker, LW_TDMS_METADATA | LW_TDMS_RAW_DATA);
    WORDS(maker, 2);
    put_text(maker, "/'g'/'b'");
    WORDS(maker, 0, 0);
    put_text(maker, "/'notes'/'text'");
    WORDS(maker, 28, LW_TDMS_STRING, 1, 1, 0, 6, 0, 0);
    end(maker, 26);
}

static void make_daqmx(struct maker *maker)
{
    begin(maker, FIRST | DAQMX);
    WORDS(maker, 2);
    put_text(maker, "/'g'/'ai'");
    WORDS(maker, 0x1269, UINT32_MAX, 1, 3, 0, 1, 3, 0, 2, 0, 0, 2, 4, 1, 14);
    put_real(maker, "NI_Number_Of_Scales", 4);
    put_note(maker, "NI_Scale[1]_Scale_Type", "Polynomial");
    put_real(maker, "NI_Scale[1]_Polynomial_Coefficients_Size", 1);
    put_real(maker, "NI_Scale[1]_Polynomial_Coefficients[0]", 2);
    put_note(maker, "NI_Scale[2]_Scale_Type", "Linear");
    put_real(maker, "NI_Scale[2]_Linear_Slope", 2);
    put_real(maker, "NI_Scale[2]_Linear_Y_Intercept", 1);
    put_real(maker, "NI_Scale[2]_Linear_Input_Source", 1);
    put_note(maker, "NI_Scale[3]_Scale_Type", "Table");
    put_real(maker, "NI_Scale[3]_Table_Pre_Scaled_Values[0]", 0);
    put_real(maker, "NI_Scale[3]_Table_Pre_Scaled_Values[1]", 9);
    put_real(maker, "NI_Scale[3]_Table_Scaled_Values[0]", 1);
    put_real(maker, "NI_Scale[3]_Table_Scaled_Values[1]", 2);
    put_real(maker, "NI_Scale[3]_Table_Input_Source", 2);
    put_text(maker, "/'g'/'line'");
    WORDS(maker, 0x126A, UINT32_MAX, 1, 3, 0, 1, 0, 1, 5);
    put(maker, 0, 1);
    WORDS(maker, 0, 2, 4, 1, 0);
    end(maker, 30);
}

static void make_thermocouple(struct maker *maker)
{
    begin(maker, FIRST | DAQMX);
    WORDS(maker, 1);
    put_text(maker, "/'g'/'t'");
    WORDS(maker, 0x1269, UINT32_MAX, 1, 3, 0, 2, 3, 0, 4, 0, 0, 0, 0, 1, 0, 1, 1, 6, 7);
    put_note(maker, "NI_Scale[2]_Scale_Type", "Add");
    put_real(maker, "NI_Scale[2]_Add_Left_Operand_Input_Source", 0);
    put_real(maker, "NI_Scale[2]_Add_Right_Operand_Input_Source", 1);
    put_note(maker, "NI_Scale[3]_Scale_Type", "Thermocouple");
    put_real(maker, "NI_Scale[3]_Thermocouple_Thermocouple_Type", 10073);
    put_real(maker, "NI_Scale[3]_Thermocouple_Scaling_Direction", 0);
    put_real(maker, "NI_Scale[3]_Thermocouple_Input_Source", 2);
    end(maker, 18);
}

static void put_time(struct maker *maker, uint64_t seconds)
{
    put_text(maker, "wf_start_time");
    WORDS(maker, LW_TDMS_TIMESTAMP);
    put(maker, UINT64_C(1) << 63, 8);
    put(maker, 3800000000 + seconds, 8);
}

// Two channels whose start, step, scale and unit change, and one stamp of Labwire's own.
static void make_restated(struct maker *maker)
{
    static const char *const units[] = {"V", "V", "mV", "V"};
    for (uint32_t i = 0; i < LW_COUNT(units); i++) {
        begin(maker, FIRST);
        WORDS(maker, 2);
        for (int channel = 0; channel < 2; channel++) {
            put_channel(maker, channel ? "/'g'/'b'" : "/'g'/'a'", I16, 2);
            WORDS(maker, 7);
            put_time(maker, (uint64_t)i * i);
            put_real(maker, i < 3 ? "wf_increment" : "labwire_step", i < 2 ? 0.5 : 0.25);
            put_real(maker, i < 3 ? "wf_start_offset" : "labwire_start", 1);
            put_note(maker, "unit_string", units[i]);
            put_note(maker, "NI_Scale[0]_Scale_Type", "Linear");
            put_real(maker, "NI_Scale[0]_Linear_Slope", i + 1);
            put_real(maker, "NI_Scale[0]_Linear_Y_Intercept", 0);
        }
        end(maker, 8);
    }
}

static void make_cut(struct maker *maker)
{
    begin(maker, FIRST | LW_TDMS_BIG_ENDIAN);
    WORDS(maker, 1);
    put_channel(maker, "/'g'/'a'", U32, 3);
    WORDS(maker, 0);
    end(maker, 24);
    maker->bytes.count -= 6;
}

void sow_tdms(struct seeds *seeds)
{
    void (*const makers[])(struct maker *) = {make_incremental, make_daqmx, make_thermocouple,
                                              make_restated, make_cut};
    for (size_t i = 0; i < LW_COUNT(makers); i++) {
        struct maker maker = {.arena = seeds->arena};
        makers[i](&maker);
        LW_PUSH(seeds->arena, seeds->all, (struct seed){maker.bytes.items, maker.bytes.count});
    }
}
