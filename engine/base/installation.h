#pragma once

#include "os/installation.h"
