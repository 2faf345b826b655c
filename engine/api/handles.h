// Numbers that stand for objects. A stale one finds nothing, and none is given twice. Nothing here
// takes a lock, so a signal handler may enter and leave.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// 0 if there is no room for another.
int32_t lw_handle_open(void *object);

// The object, which stays until the matching leave. NULL if the handle is not open.
void *lw_handle_enter(int32_t handle);
void lw_handle_leave(int32_t handle);

// Keeps all other threads from entering. The caller must have entered. False if another thread has
// shut the handle.
bool lw_handle_shut(int32_t handle);

// Call after lw_handle_shut, in place of lw_handle_leave. Waits until the others have left, and
// forgets the handle.
void lw_handle_close(int32_t handle);
