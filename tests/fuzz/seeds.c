// Small valid inputs that between them use most of each parser.
#include <string.h>

#include "targets.h"

static void sow_texts(struct seeds *seeds, const char *const *texts)
{
    for (; *texts; texts++)
        LW_PUSH(seeds->arena, seeds->all, (struct seed){*texts, strlen(*texts)});
}

#define SOW(seeds, ...) sow_texts(seeds, (const char *const[]){__VA_ARGS__, NULL})

void sow_npy(struct seeds *seeds)
{
    static const char *const headers[] = {
        "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n",
        "{\"shape\": (5L,), \"descr\": \">i2\", \"fortran_order\": True}  \n",
        "{'descr': '<c16', 'fortran_order': False, 'shape': ()}\n",
    };
    enum {
        DATA_BYTES = 24
    };
    for (size_t i = 0; i < LW_COUNT(headers); i++) {
        size_t start = i == 0 ? 10 : 12;
        size_t length = strlen(headers[i]);
        char *bytes = lw_arena_alloc(seeds->arena, start + length + DATA_BYTES, 1);
        memcpy(bytes, "\x93NUMPY", sizeof "\x93NUMPY");
        bytes[6] = (char)(i + 1);
        bytes[8] = (char)length;
        memcpy(bytes + start, headers[i], length + 1);
        LW_PUSH(seeds->arena, seeds->all, (struct seed){bytes, start + length + DATA_BYTES});
    }
}

void sow_tables(struct seeds *seeds)
{
    SOW(seeds, "time,left,right\n0,1.5,-2\n0.5,2.5,4e3\n1,,nan\n",
        "\xef\xbb\xbfTime (s);Left;Right;\r\n0;1,5;-2;\r\n0,5;\"2,5\";4000;\r\n\r\n",
        "Run 7, probe\n\nTIME\tleft\tright\nms\tV\tV\n0\t 1.5\t-2\n0.5\t2.5 \t4E+03",
        "X,CH1,Start,Increment,\nSequence,Volt,-1e-3,2e-6,\n0,0.25,\n1,0.5,\n2,inf,\n",
        "Date,Time,U (V)\n2031-05-17,23:59:58.5+01:00,1\n2031-05-17,23:59:59.5+01:00,2\n",
        ("t,a real (V),a imag (V)\n1772366400.1,1,2\n1772366400.2,1,2\n1772366400.3,1,2\n"
         "1772366409.1,1,2\n1772366409.2,1,2\n1772366409.3,1,2\n"),
        ("#,\"Date Time, GMT-07:00\",ms,\"T, K (S/N: 7)\",Event\n1,03/04/31 11:59:59 PM,0,- 1.5,\n"
         "2,03/04/31 11:59:59 PM,700,,Logged\n3,03/05/31 12:00:00 AM,0,9.9E37,\n"),
        ",a,b\nXInc:,0.25,0.25\nYUnits:,V,A\n; Sample rate: 4 Hz\n0,1 mV,2\n1,3 V,4\n",
        "Date\tTime\ta\tUnit\n46085\t0.5\t1\tV\n46085\t0.75\t2\tmV\n46086\t0\t3\tV\n",
        ("Time - Plot 0,U - Plot 0,Time - Plot 1,U - Plot 1\n"
         "46085.1,1,46085.1,2\n,,46085.2,3\n,,46085.3,4\n"),
        "a,b\n1,1\n2,1\n3,1\n4,1\n5,1\n15,5\n", "0 1.5 7\n1 2.5 8\n2 3.5 9\n");
}

void sow_lvm(struct seeds *seeds)
{
    SOW(seeds,
        "LabVIEW Measurement\t\r\nWriter_Version\t2\r\nSeparator\tTab\r\nDecimal_Separator\t,\r\n"
        "Multi_Headings\tYes\r\nX_Columns\tNo\r\n***End_of_Header***\t\r\n\t\r\n"
        "Channels\t2\t\t\r\nSamples\t2\t2\t\r\nY_Unit_Label\tV\tV\t\r\nX0\t0\t0\t\r\n"
        "Delta_X\t0,5\t0,5\t\r\n***End_of_Header***\t\t\t\r\nX_Value\ta\tb\tComment\r\n"
        "\t1,5\t2\tnote\r\n\t3\t4\r\n\t\r\nChannels\t2\t\t\r\nSamples\t1\t1\t\r\nX0\t1\t1\t\r\n"
        "Delta_X\t0,5\t0,5\t\r\n***End_of_Header***\t\t\t\r\nX_Value\ta\tb\tComment\r\n\t5\t6\r\n",
        "LabVIEW Measurement\t\n***End_of_Header***\nDate\t2031/05/17\nTime\t09:51:40.5\n"
        "Y_Unit_Label\tV\nDelta_X\t0.000977\nX_Value\ta\n0\t1\n0.000977\t2\nTime\t09:52:40\n"
        "Y_Unit_Label\tmV\nX_Value\ta\n0\t1\n0.000977\t2\n0.001953\t3\n",
        "LabVIEW Measurement,\nSeparator,Comma\nMulti_Headings,No\nX_Columns,Multi\n"
        "***Start_Special***\nx,1\n***End_Special***\n***End_of_Header***,\n,\nChannels,2,,,\n"
        "Delta_X,0.1,,0.1,\n***End_of_Header***,,,,\nX_Value,a,X_Value,b,Comment\n"
        "0,1,0,2\n0.1,3,0.1,4\n",
        "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tOne\n***End_of_Header***\n\n"
        "Channels\t1\nDelta_X\t1\n***End_of_Header***\nX_Value\ta\tComment\n0\tNaN\n1\t2.5\n");
}

void sow_formulas(struct seeds *seeds)
{
    SOW(seeds, "x * (2 * pi / 3) - 2 ** -4", "abs(z) ** 2 + real(z * 1.5e3j)",
        "where(x > 0 and not b, sqrt(x), -x)", "(k << 3 | u & 0x0f) // 7 % 3",
        "exp(-1j * x) * conj(z)", "10 * log10(x * x + 1e-12) >= 3 or k != 2");
}

void sow_graphs(struct seeds *seeds)
{
    SOW(seeds,
        "labwire: 1\nnodes:\n  read: {type: Read, path: a.npy, block: 4096, channels: [0, left]}\n"
        "  fft: {type: FFT, in: read}\n"
        "  write: {type: Write, in: fft, path: \"s-$(iteration).npy\"}\n",
        "labwire: 1\ncontrols:\n  size: 64\n  input: a.wav\nnodes:\n  gpu: {type: InitDevice}\n"
        "  memory: {type: Allocate, device: gpu, dtype: c64, shape: [2, $size]}\n"
        "  loop:\n    type: Loop\n    count: $(size // 2 + 1)\n    nodes:\n"
        "      read: {type: Read, path: $input, block: $size, rate: $(rate(input))}\n"
        "      down: {type: Download, in: read, buffer: memory}\n"
        "  free: {type: Free, in: memory, error: [loop]}\n",
        "labwire: 1\nnodes:\n  c: {type: Constant, value: [[1, 2.5], [3, 1+2j]]}\n"
        "  s:\n    type: Simulate\n    block: 2\n    rate: 1e3\n"
        "    tones:\n      - {frequency: 50, amplitude: 2}\n"
        "  f:\n    type: Formula\n    inputs: {a: c, b: s}\n    expr: |\n      a * b\n");
}
