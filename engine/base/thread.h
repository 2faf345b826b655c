#pragma once

#include "os/text.h"
#include "os/thread.h"
