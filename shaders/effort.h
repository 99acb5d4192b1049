// What one ray may cost, so that no scene holds the device for long. Compiles as C and as GLSL.
#ifndef EFFORT_H
#define EFFORT_H

// A step visits a node or tests an item. Past this many, a ray keeps the nearest hit that it has.
#define TRAVERSAL_STEP_LIMIT 8192

#endif
