// /healthz, /readyz and /metrics.
#pragma once

#include "net/call.h"

call_step health_get, readiness_get, metrics_get;
