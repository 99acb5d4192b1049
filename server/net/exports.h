// POST /v1/export.glb: a model with a view's edits applied.
#pragma once

#include "net/call.h"

call_step export_post;
