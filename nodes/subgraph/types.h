#pragma once

#define LW_SUBGRAPH_TYPES(X) X(subgraph) X(input) X(output)
