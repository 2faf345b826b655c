#pragma once

#define LW_SUBGRAPH_TYPES(X)
