#include "device/test/objects.h"

#include <stdlib.h>

static void note_misuse(struct test_device *device, enum test_kind kind, const char *what)
{
    static const char *const names[] = {[TEST_MEMORY] = "memory",
                                        [TEST_QUEUE] = "a queue",
                                        [TEST_EVENT] = "an event",
                                        [TEST_OP] = "a prepared op",
                                        [TEST_RECORDING] = "a recording"};
    if (!device->misuse.text[0])
        lw_phrase_add(&device->misuse, "misuse of the test device: %s %s", names[kind], what);
}

bool test_misuse(struct test_device *device, enum test_kind kind, const char *what,
                 struct lw_error *error)
{
    note_misuse(device, kind, what);
    return lw_fail(error, LW_CODE_BAD_REFERENCE, "%s", device->misuse.text);
}

struct test_object *test_object_create(struct test_device *device, enum test_kind kind,
                                       struct lw_error *error)
{
    struct test_object *object = malloc(sizeof *object);
    if (!object) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    *object = (struct test_object){.kind = kind, .next = device->objects};
    device->objects = object;
    return object;
}

static struct test_object *find(const struct test_device *device, enum test_kind kind,
                                const void *handle)
{
    for (struct test_object *object = device->objects; object; object = object->next)
        if (object == handle && object->kind == kind)
            return object;
    return NULL;
}

struct test_object *test_object_require(struct test_device *device, enum test_kind kind,
                                        const void *handle, struct lw_error *error)
{
    struct test_object *object = find(device, kind, handle);
    if (!object)
        (void)test_misuse(device, kind, "was used after its end, or on another device", error);
    return object;
}

static bool has_ops(const struct test_device *device, const struct test_object *queue)
{
    for (const struct test_object *object = device->objects; object; object = object->next)
        if (object->kind == TEST_OP && object->queue == queue->queue)
            return true;
    return false;
}

// Empties the recordings that need the object, so that a replay cannot crash. True if any did.
static bool spoil_recordings(struct test_device *device, const void *handle)
{
    bool spoilt = false;
    for (struct test_object *object = device->objects; object; object = object->next)
        for (size_t i = 0; i < object->command_count; i++)
            if (test_command_uses(&object->commands[i], handle)) {
                object->command_count = 0;
                spoilt = true;
            }
    return spoilt;
}

// Work that was left behind may name host memory that is gone, so none of it runs.
static void abandon_work(struct test_device *device)
{
    device->schedule.halted = true;
    test_schedule_finish(&device->schedule);
}

static void release(struct test_device *device, struct test_object *object)
{
    if (object->work)
        object->work->destroy(object->work);
    device->memory_used -= object->device_bytes;
    free(object->storage);
    free(object->commands);
    free(object);
}

void test_object_destroy(struct test_device *device, enum test_kind kind, const void *handle)
{
    struct test_object **link = &device->objects;
    while (*link && *link != handle)
        link = &(*link)->next;
    struct test_object *object = *link;
    if (!object || object->kind != kind) {
        note_misuse(device, kind, "was destroyed twice, or on another device");
        return;
    }
    *link = object->next;
    if (test_schedule_uses(&device->schedule, handle)) {
        note_misuse(device, kind, "was destroyed while queued work needed it");
        abandon_work(device);
    }
    if (spoil_recordings(device, handle))
        note_misuse(device, kind, "was destroyed before a recording that needs it");
    if (kind == TEST_QUEUE && has_ops(device, object))
        note_misuse(device, kind, "was destroyed before its ops and their work");
    release(device, object);
}

bool test_objects_close(struct test_device *device, struct lw_error *error)
{
    abandon_work(device);
    while (device->objects) {
        struct test_object *object = device->objects;
        device->objects = object->next;
        note_misuse(device, object->kind, "was still there when the device was closed");
        release(device, object);
    }
    return !device->misuse.text[0] ||
           lw_fail(error, LW_CODE_BAD_REFERENCE, "%s", device->misuse.text);
}
