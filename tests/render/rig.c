#include "render/rig.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "render/shapes.h"

// A catalog lists its files once but reads them late, so tests fill in files that start empty.
enum { FILE_LIMIT = 64 };

static struct {
    struct catalog *catalog;
    struct renderer *renderer;
    struct view view;
    struct shot *graded; // keeps the last LUT on the device
    int files_used;
} rig;

static struct path numbered(int number, const char *extension)
{
    struct path name;
    snprintf(name.text, sizeof name.text, "%d.%s", number, extension);
    return name;
}

int rig_setup(void **state)
{
    (void)state;
    for (int i = 0; i < FILE_LIMIT; i++) {
        scratch_write(numbered(i, "gltf").text, "", 0);
        scratch_write(numbered(i, "exr").text, "", 0);
    }
    struct error err;
    struct path folder = scratch_path("");
    expect_ok(rig.catalog = catalog_create((const char *[]){folder.text}, 1, &err), &err);
    expect_ok(rig.renderer = renderer_create(rig.catalog, NULL, &err), &err);
    return 0;
}

int rig_teardown(void **state)
{
    (void)state;
    view_destroy(&rig.view);
    shot_release(rig.graded);
    renderer_destroy(rig.renderer);
    catalog_destroy(rig.catalog);
    return 0;
}

struct renderer *rig_renderer(void)
{
    return rig.renderer;
}

const struct view *rig_view(void)
{
    return &rig.view;
}

struct view_display rig_display(void)
{
    if (!rig.view.lut_name)
        return rig.view.display;
    struct error err;
    shot_release(rig.graded);
    expect_ok(rig.graded = shot_create(rig.renderer, &rig.view, (uvec2){1, 1}, &err), &err);
    return shot_display(rig.graded);
}

static int take_file(void)
{
    assert_in_range(rig.files_used, 0, FILE_LIMIT - 1);
    return rig.files_used++;
}

void rig_open_document(cJSON *model)
{
    shapes_complete(model);
    char *text = cJSON_PrintUnformatted(model);
    int number = take_file();
    scratch_write(numbered(number, "gltf").text, text, strlen(text));
    cJSON_free(text);
    cJSON_Delete(model);
    view_destroy(&rig.view);
    rig.view = quoted_view("{'environment': {'map': 'uniform'}, 'background': 'environment',"
                           "'render': {'denoise': false, 'integrator': 'path'},"
                           "'floor': {'mode': 'none'}, 'display': {'toneMap': 'none'},"
                           "'camera': {'position': [0, 0, 5], 'target': [0, 0, 0]}}");
    rig_patch("{'scene': '%d'}", number);
}

void rig_reopen(const cJSON *document)
{
    struct error err;
    view_destroy(&rig.view);
    expect_ok(view_create(&rig.view, document, &err), &err);
}

enum view_effect rig_patch_document(cJSON *patch)
{
    struct view next;
    struct view_change change;
    struct error err;
    expect_ok(view_patch(&next, &rig.view, patch, RIGHTS_ALL, &change, &err), &err);
    cJSON_Delete(patch);
    view_destroy(&rig.view);
    rig.view = next;
    return change.effect;
}

static void save(const char *file_name, struct image image)
{
    struct error err;
    expect_ok(image_write(&image, scratch_path(file_name).text, &err), &err);
}

void rig_environment(uint32_t width, uint32_t height, const vec4 *texels)
{
    int number = take_file();
    save(numbered(number, "exr").text,
         (struct image){width, height, IMAGE_RGBA32F, (void *)texels});
    rig_patch("{'environment': {'map': '%d'}}", number);
}

void rig_texture(const char *file_name, uint32_t width, uint32_t height, const uint8_t (*texels)[4])
{
    save(file_name, (struct image){width, height, IMAGE_RGBA8, (void *)texels});
}

void rig_restart(struct film *film, uvec2 size, struct film_options options)
{
    struct error err;
    struct shot *shot = shot_create(rig.renderer, &rig.view, size, &err);
    expect_ok(shot && film_restart(film, shot, options, &err), &err);
    shot_release(shot);
}

struct film *rig_film(uvec2 size, struct film_options options)
{
    struct error err;
    struct film *film = film_create(rig.renderer, &err);
    expect_ok(film, &err);
    rig_restart(film, size, options);
    return film;
}

struct frame rig_develop(struct film *film, uvec2 size, uint32_t samples,
                         enum picture_format format)
{
    assert_in_range(size.x * size.y, 1, FRAME_PIXEL_LIMIT);
    struct error err;
    struct picture picture;
    expect_ok(picture_create(&picture, rig.renderer, format, size, &err), &err);
    struct render_task task = {film, samples, UINT32_MAX, &picture, .display = rig_display()};
    expect_ok(renderer_run(rig.renderer, &task, 1, &err), &err);
    assert_int_equal(film_samples(film), samples);

    struct frame frame = {.size = size};
    for (size_t i = 0; i < 4 * (size_t)size.x * size.y; i++) {
        float *value = &frame.pixels[i / 4][i % 4];
        *value = format == PICTURE_LINEAR ? ((float *)picture.planes[0])[i] : picture.planes[0][i];
        assert_true(isfinite(*value) && *value >= 0);
    }
    picture_destroy(&picture);
    return frame;
}

struct frame rig_render_with(uint32_t side, uint32_t samples, struct film_options options,
                             enum picture_format format)
{
    struct film *film = rig_film((uvec2){side, side}, options);
    struct frame frame = rig_develop(film, (uvec2){side, side}, samples, format);
    film_destroy(film);
    return frame;
}

struct frame rig_render(uint32_t side, uint32_t samples)
{
    return rig_render_with(side, samples, (struct film_options){.seed = 1}, PICTURE_LINEAR);
}

struct frame rig_show(uint32_t side, uint32_t samples)
{
    return rig_render_with(side, samples, (struct film_options){.seed = 1}, PICTURE_RGBA8);
}

const float *frame_at(const struct frame *frame, double x, double y)
{
    return frame
        ->pixels[(uint32_t)(y * frame->size.y) * frame->size.x + (uint32_t)(x * frame->size.x)];
}

struct estimate frame_estimate(const struct frame *frame, int channel)
{
    struct estimate estimate = {.min = INFINITY, .max = -INFINITY};
    uint32_t count = frame->size.x * frame->size.y;
    for (uint32_t i = 0; i < count; i++) {
        estimate.mean += (double)frame->pixels[i][channel] / count;
        estimate.min = fmin(estimate.min, frame->pixels[i][channel]);
        estimate.max = fmax(estimate.max, frame->pixels[i][channel]);
    }
    double squares = 0;
    for (uint32_t i = 0; i < count; i++)
        squares += pow(frame->pixels[i][channel] - estimate.mean, 2);
    estimate.std_error = sqrt(squares / count / (count - 1));
    return estimate;
}

double frame_distance(const struct frame *a, const struct frame *b)
{
    double squares = 0;
    uint32_t count = a->size.x * a->size.y;
    for (uint32_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            squares += pow(a->pixels[i][c] - b->pixels[i][c], 2);
    return sqrt(squares / (3 * count));
}

double form_factor(double x, double y)
{
    double a = hypot(1, x), b = hypot(1, y);
    return (x / a * atan(y / a) + y / b * atan(x / b)) / (2 * M_PI);
}
