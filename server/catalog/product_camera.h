// A product's cameras that are given by their angles, and its `cameraLimits`.
#pragma once

#include "catalog/product_json.h"

// Accepts NULL.
bool camera_has_angles(const cJSON *named);

// Takes the automatic camera round to those angles, and adds to `patch` the fields of a view's
// `camera` that do so.
bool camera_take_angles(cJSON *patch, struct view_camera *camera, const cJSON *named,
                        const struct pose_bounds *bounds, uvec2 size, struct error *err);

// Moves a framed camera into checked limits, round its target, and adds to `patch` the fields of a
// view's `camera` that do so. `moved` gets their paths, and ends with NULL.
bool limits_clamp(cJSON *patch, const char **moved, const cJSON *limits, struct view_camera camera,
                  struct error *err);

// The nearest field of view that they allow.
float limits_fov(const cJSON *limits, float fov_deg);
