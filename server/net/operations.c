#include "net/operations.h"

#include <stdio.h>

#include "session/session.h"

static bool answer_status(struct call *call, unsigned status, const char *word)
{
    char text[32];
    snprintf(text, sizeof text, "{\"status\":\"%s\"}", word);
    return reply_json(&call->reply, status, cJSON_CreateRaw(text), &call->err);
}

bool health_get(struct call *call)
{
    return answer_status(call, MHD_HTTP_OK, "ok");
}

bool readiness_get(struct call *call)
{
    enum hub_readiness readiness = hub_readiness(call->desk->hub);
    if (readiness == HUB_READY)
        return answer_status(call, MHD_HTTP_OK, "ready");
    return answer_status(call, MHD_HTTP_SERVICE_UNAVAILABLE,
                         readiness == HUB_LOADING ? "loading" : "failed");
}

bool metrics_get(struct call *call)
{
    return reply_text(&call->reply, "text/plain; version=0.0.4; charset=utf-8",
                      hub_metrics(call->desk->hub), &call->err);
}
