#pragma once

#include "os/thread.h"
