// What `labwire devices` says of a device.
#include "base/text.h"
#include "export/export.h"

static void write_field(struct lw_strbuf *out, const char *label, const char *text)
{
    if (*text)
        lw_strbuf_format(out, "  %-19s %s\n", label, text);
}

static void write_bytes(struct lw_strbuf *out, const char *label, size_t bytes)
{
    write_field(out, label, bytes ? lw_bytes_phrase(bytes).text : "");
}

static void write_count(struct lw_strbuf *out, const char *label, size_t count)
{
    if (count)
        lw_strbuf_format(out, "  %-19s %zu\n", label, count);
}

const char *lw_device_text(struct lw_arena *arena, const char *backend, size_t index,
                           const struct lw_device_info *info)
{
    struct lw_strbuf *out = &(struct lw_strbuf){.arena = arena};
    lw_strbuf_format(out, "%s:%zu  %s\n", backend, index, info->name);
    write_field(out, "platform", info->platform);
    write_field(out, "kind", info->is_processor ? "CPU; auto takes it only to run a Kernel" : "");
    write_field(out, "UUID", info->uuid);
    write_field(out, "compute capability", info->capability);
    write_count(out, "compute units", info->compute_units);
    write_bytes(out, "memory", info->memory);
    write_bytes(out, "largest buffer", info->largest_buffer);
    write_bytes(out, "local memory", info->local_memory);
    write_count(out, "largest group", info->largest_work_group);
    write_field(out, "double precision", info->lacks_doubles ? "no" : "");
    write_field(out, "managed memory", info->lacks_managed_memory ? "no" : "");
    write_field(out, "driver", info->driver);
    write_field(out, "libraries", info->libraries);
    return lw_strbuf_text(out);
}

json_t *lw_device_json(const char *backend, size_t index, const struct lw_device_info *info)
{
    json_t *device = json_pack(
        "{so ss ss ss ss sI ss ss sb sb}", "device", json_sprintf("%s:%zu", backend, index),
        "backend", backend, "name", info->name, "uuid", info->uuid, "capability", info->capability,
        "memory", (json_int_t)info->memory, "driver", info->driver, "libraries", info->libraries,
        "double_precision", !info->lacks_doubles, "managed_memory", !info->lacks_managed_memory);
    if (*info->platform)
        json_object_update_new(device,
                               json_pack("{ss ss sI sI sI sI}", "platform", info->platform, "kind",
                                         info->is_processor ? "cpu" : "gpu", "compute_units",
                                         (json_int_t)info->compute_units, "largest_buffer",
                                         (json_int_t)info->largest_buffer, "local_memory",
                                         (json_int_t)info->local_memory, "largest_group",
                                         (json_int_t)info->largest_work_group));
    return device;
}
