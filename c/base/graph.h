/* A directed graph whose vertices carry eight marks each. A zeroed graph is empty. */
#ifndef PTXJIT_BASE_GRAPH_H
#define PTXJIT_BASE_GRAPH_H

#include "base/vector.h"

typedef struct graph_edge {
    uint32_t from;
    uint32_t to;
} graph_edge;

typedef struct graph {
    VECTOR(uint8_t) marks;
    VECTOR(graph_edge) edges;
} graph;

typedef enum direction {
    FORWARD,
    BACKWARD
} direction;

/* Gives `mark` to every vertex that a marked one leads to. False if memory ran out. */
bool ptxjit_graph_spread(graph *self, uint8_t mark, direction way);
void ptxjit_graph_free(graph *self);

#endif
