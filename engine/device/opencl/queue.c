#include <stdlib.h>

#include "device/opencl/state.h"

// An OpenCL event can be used only once, so each record makes another.
struct event {
    cl_event marker; // NULL until recorded
};

bool opencl_queue_create(void *opened, void **queue, struct lw_error *error)
{
    const struct opencl_device *device = opened;
    cl_int status = CL_SUCCESS;
    *queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return opencl_check(status, "create a queue", error);
}

void opencl_queue_destroy(void *opened, void *queue)
{
    (void)opened;
    clReleaseCommandQueue(queue);
}

bool opencl_queue_drain(void *opened, void *queue, struct lw_error *error)
{
    (void)opened;
    return opencl_check_work(clFinish(queue), error);
}

static cl_event marker_of(const struct event *event)
{
    return event->marker;
}

bool opencl_queue_wait(void *opened, void *queue, void *event, struct lw_error *error)
{
    (void)opened;
    cl_event marker = marker_of(event);
    return !marker || opencl_check(clEnqueueBarrierWithWaitList(queue, 1, &marker, NULL),
                                   "wait for an event", error);
}

bool opencl_event_create(void *opened, void **event, struct lw_error *error)
{
    (void)opened;
    *event = calloc(1, sizeof(struct event));
    return *event || lw_fail_memory(error);
}

static void replace_marker(struct event *event, cl_event marker)
{
    if (event->marker)
        clReleaseEvent(event->marker);
    event->marker = marker;
}

void opencl_event_destroy(void *opened, void *event)
{
    (void)opened;
    replace_marker(event, NULL);
    free(event);
}

// A driver may hold work back until its queue is flushed.
bool opencl_event_record(void *opened, void *event, void *queue, struct lw_error *error)
{
    (void)opened;
    cl_event marker = NULL;
    if (!opencl_check_work(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker), error))
        return false;
    replace_marker(event, marker);
    return opencl_check_work(clFlush(queue), error);
}

bool opencl_event_poll(void *opened, void *event, bool *done, struct lw_error *error)
{
    (void)opened;
    cl_int execution_status = CL_COMPLETE;
    cl_int status = marker_of(event)
                        ? clGetEventInfo(marker_of(event), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                         sizeof execution_status, &execution_status, NULL)
                        : CL_SUCCESS;
    *done = status == CL_SUCCESS && execution_status == CL_COMPLETE;
    return opencl_check_work(execution_status < 0 ? execution_status : status, error);
}

static bool read_clock(const struct event *clock, cl_ulong *nanoseconds, struct lw_error *error)
{
    return opencl_check(clGetEventProfilingInfo(clock->marker, CL_PROFILING_COMMAND_END,
                                                sizeof *nanoseconds, nanoseconds, NULL),
                        "read a clock", error);
}

bool opencl_clock_interval(void *opened, void *from, void *to, double *seconds,
                           struct lw_error *error)
{
    (void)opened;
    cl_ulong start = 0;
    cl_ulong end = 0;
    if (!read_clock(from, &start, error) || !read_clock(to, &end, error))
        return false;
    *seconds = (double)(int64_t)(end - start) * 1e-9;
    return true;
}
