#include "net/reply.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "stream/message.h"

static const char JSON_TYPE[] = "application/json";

void reply_destroy(struct reply *reply)
{
    if (reply->release)
        reply->release(reply->owner);
    *reply = (struct reply){0};
}

bool reply_text(struct reply *reply, const char *type, char *body, struct error *err)
{
    if (!body)
        return fail_as(err, ERROR_INTERNAL, "out of memory");
    *reply = (struct reply){
        MHD_HTTP_OK, type, {(uint8_t *)body, strlen(body)}, .release = free, .owner = body};
    return true;
}

bool reply_json(struct reply *reply, unsigned status, cJSON *body, struct error *err)
{
    bool ok = reply_text(reply, JSON_TYPE, cJSON_PrintUnformatted(body), err);
    cJSON_Delete(body);
    reply->status = status;
    return ok;
}

static bool gzip(struct bytes *packed, struct bytes plain, struct error *err)
{
    enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = plain.data, .avail_in = (uInt)plain.size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY)
        != Z_OK)
        return fail_as(err, ERROR_INTERNAL, "out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, plain.size);
    if (allocate(stream.next_out, stream.avail_out, err)) {
        packed->data = stream.next_out;
        deflate(&stream, Z_FINISH);
        packed->size = stream.total_out;
    }
    deflateEnd(&stream);
    return packed->data;
}

bool reply_encode(struct reply *reply, bool with_gzip, struct error *err)
{
    reply->encoding = with_gzip ? "gzip" : "";
    struct bytes packed = {0};
    if (!with_gzip || !gzip(&packed, reply->body, err))
        return !with_gzip;
    if (reply->release)
        reply->release(reply->owner);
    reply->body = packed;
    reply->release = free;
    reply->owner = packed.data;
    return true;
}

static void release_message(void *message)
{
    message_destroy(message);
}

void reply_error(struct reply *reply, const struct error *err)
{
    static const unsigned statuses[] = {
        [ERROR_INVALID] = 400,      [ERROR_NOT_FOUND] = 404, [ERROR_FORBIDDEN] = 403,
        [ERROR_LIMIT] = 413,        [ERROR_BUSY] = 503,      [ERROR_INTERNAL] = 500,
        [ERROR_UNAUTHORIZED] = 401,
    };
    reply_destroy(reply);
    struct message *message = message_error(NULL, err);
    *reply = (struct reply){statuses[err->code], JSON_TYPE, .release = release_message,
                            .owner = message, .caching = "no-store"};
    if (message)
        reply->body = (struct bytes){message->data, message->size};
    if (err->code == ERROR_BUSY)
        snprintf(reply->retry_after, sizeof reply->retry_after, "%d", REPLY_RETRY_AFTER_S);
}

// RFC 9110, 13.1.2: the comparison is weak, so "W/" may come before the tag.
bool reply_tag(struct reply *reply, uint64_t hash, const char *known)
{
    snprintf(reply->tag, sizeof reply->tag, "\"%016" PRIx64 "\"", hash);
    bool is_known = known && (strstr(known, reply->tag) || strcmp(known, "*") == 0);
    if (is_known)
        reply->status = MHD_HTTP_NOT_MODIFIED;
    return is_known;
}

static bool add_headers(struct MHD_Response *response, const struct reply *reply,
                        const char *reader)
{
    bool permits = reply->is_preflight && reader;
    const char *const headers[][2] = {
        {"Content-Type", reply->type},
        {"Content-Encoding", reply->encoding},
        {"ETag", reply->tag},
        {"Location", reply->location},
        {"Allow", reply->allow},
        {"WWW-Authenticate", reply->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {"Retry-After", reply->retry_after},
        {"Cache-Control", reply->caching ? reply->caching : "no-cache"},
        {"Content-Security-Policy", "default-src 'self'; img-src 'self' blob: data: https:; "
                                    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Vary", reply->encoding ? "Origin, Accept-Encoding" : "Origin"},
        {"Access-Control-Allow-Origin", reader},
        {"Access-Control-Expose-Headers", reader && !permits ? "ETag, Retry-After" : NULL},
        {"Access-Control-Allow-Methods", permits ? reply->allow : NULL},
        {"Access-Control-Allow-Headers",
         permits ? "Authorization, Content-Type, If-None-Match, Pathcast-Member" : NULL},
        {"Access-Control-Allow-Private-Network", permits ? "true" : NULL},
        {"Access-Control-Max-Age", permits ? "7200" : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i][1] && *headers[i][1]
            && !MHD_add_response_header(response, headers[i][0], headers[i][1]))
            return false;
    return true;
}

static ssize_t read_nothing(void *context, uint64_t offset, char *out, size_t capacity)
{
    (void)context, (void)offset, (void)out, (void)capacity;
    return MHD_CONTENT_READER_END_OF_STREAM;
}

// The library sends no body with a 304, but states its length, which must be that of the full
// answer or unknown (RFC 9110, 8.6). For an unknown one, version 0.9.75 sends a stray last chunk,
// so the connection is closed instead.
static struct MHD_Response *create_response(const struct reply *reply)
{
    if (reply->status != MHD_HTTP_NOT_MODIFIED || reply->body.data)
        return MHD_create_response_from_buffer_with_free_callback_cls(
            reply->body.size, reply->body.data, reply->release, reply->owner);
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 1, read_nothing, NULL, NULL);
    if (response)
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    return response;
}

enum MHD_Result reply_send(struct reply *reply, struct MHD_Connection *connection,
                           const char *reader)
{
    struct MHD_Response *response = create_response(reply);
    bool ok = response && add_headers(response, reply, reader)
              && MHD_queue_response(connection, reply->status, response);
    if (response) {
        reply->release = NULL;
        MHD_destroy_response(response);
    }
    reply_destroy(reply);
    return ok ? MHD_YES : MHD_NO;
}
