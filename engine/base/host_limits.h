#pragma once

#include "os/resources.h"
