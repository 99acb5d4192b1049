#include "render/probe.h"

#include "base/json.h"
#include "render/film.h"
#include "view/fields.h"

static bool film_is_readable(const struct film *film)
{
    if (!film || !film->shot || !film_samples(film))
        return false;
    return !film->denoised.buffer.size_bytes
           || (film->denoised.is_filled && !film->denoised.regions_left);
}

static bool read_pixel(vec4 value, struct renderer *renderer, struct render_task task, uvec2 pixel,
                       struct error *err)
{
    struct picture picture;
    struct submission submission;
    if (!renderer_enter(renderer, &task, 1, err))
        return false;
    task.picture = &picture;
    bool ok = picture_create(&picture, renderer, PICTURE_LINEAR, (uvec2){1, 1}, err)
              && submission_begin(&submission, renderer, &task, 1, err)
              && develop_record_pixel(&submission, pixel, err) && submission_run(&submission, err);
    if (ok)
        memcpy(value, picture.planes[0], sizeof(vec4));
    picture_destroy(&picture);
    renderer_leave(renderer);
    return ok;
}

static uint32_t pixel_at(float at, uint32_t size)
{
    return (uint32_t)fmin((double)at * size, size - 1);
}

bool renderer_probe(struct renderer *renderer, struct film *film, struct print *print,
                    const vec2 at, struct probe *probe, struct error *err)
{
    *probe = (struct probe){0};
    if (!point_check_in_picture(at, err))
        return false;
    bool of_print = print && print->is_filled;
    if (!of_print && !film_is_readable(film))
        return fail_as(err, ERROR_BUSY, "there is no picture to probe yet");
    struct window window = of_print ? print->window : film->window;
    uvec2 pixel = {pixel_at(at[0], window.picture_size.x), pixel_at(at[1], window.picture_size.y)};
    probe->channel = of_print ? print->channel : film->shot->channel;
    probe->is_rendered =
        pixel.x - window.origin.x < window.size.x && pixel.y - window.origin.y < window.size.y;
    struct render_task task = {of_print ? NULL : film, .print = print};
    return !probe->is_rendered || read_pixel(probe->value, renderer, task, pixel, err);
}

cJSON *probe_describe(const struct probe *probe)
{
    if (!probe->is_rendered)
        return cJSON_CreateNull();
    const struct field *channel =
        view_field_member(view_field_member(&view_root, "display"), "channel");
    double value[4];
    for (int i = 0; i < 4; i++)
        value[i] = json_shortened(probe->value[i]);
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddStringToObject(json, "channel", channel->choices[probe->channel])
        && cJSON_AddItemToObjectCS(
            json, "value", cJSON_CreateDoubleArray(value, probe->channel >= CHANNEL_DEPTH ? 1 : 3))
        && cJSON_AddNumberToObject(json, "alpha", value[3]))
        return json;
    cJSON_Delete(json);
    return NULL;
}
