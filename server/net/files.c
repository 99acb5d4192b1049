#include "net/files.h"

#include <stdio.h>
#include <xxhash.h>

#include "base/embedded.h"
#include "base/file.h"

static const struct embedded_file *find_file(const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "web/%s", name);
    return embedded_find(embedded_files, path);
}

bool files_have(const char *name)
{
    return find_file(name);
}

static const char *content_type(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (file_has_extension(name, types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}

static bool answer_with(struct call *call, const char *name)
{
    const struct embedded_file *file = find_file(name);
    if (call->desk->policy.lacks_studio && strncmp(name, "lookdev.", strlen("lookdev.")) == 0)
        return fail_as(&call->err, ERROR_NOT_FOUND, "the studio is switched off on this server");
    if (!file)
        return fail_as(&call->err, ERROR_NOT_FOUND, "this build has no \"%.200s\"", name);
    struct bytes body = {(uint8_t *)file->begin, embedded_size(file)};
    call->reply = (struct reply){MHD_HTTP_OK, content_type(name), .body = body};
    bool with_gzip = call_takes_gzip(call);
    reply_tag(&call->reply, XXH3_64bits_withSeed(body.data, body.size, with_gzip),
              call_header(call, "If-None-Match"));
    return reply_encode(&call->reply, with_gzip, &call->err);
}

bool page_get(struct call *call)
{
    return answer_with(call, "index.html");
}

bool studio_get(struct call *call)
{
    return answer_with(call, "lookdev.html");
}

bool element_get(struct call *call)
{
    return answer_with(call, "pathcast.js");
}

bool file_get(struct call *call)
{
    return answer_with(call, call->name);
}
