// One renderer for a test program, and one view that its tests open, patch and render, as a
// session would. JSON here is written with ' for ".
#pragma once

#include "render/render.h"
#include "support/scratch.h"
#include "view/quoted.h"

// For cmocka_run_group_tests.
int rig_setup(void **state);
int rig_teardown(void **state);

struct renderer *rig_renderer(void);
const struct view *rig_view(void);
struct view_display rig_display(void);

// Opens a model (see shapes.h) with no floor under `uniform` light, which is also the background,
// seen from (0, 0, 5) and path-traced, shown raw, without a tone map.
#define rig_open(...) rig_open_document(quoted_json(__VA_ARGS__))
void rig_open_document(cJSON *model);

// Goes back to a view's document.
void rig_reopen(const cJSON *document);

#define rig_patch(...) rig_patch_document(quoted_json(__VA_ARGS__))
enum view_effect rig_patch_document(cJSON *patch);

// Patches the view to an environment of width x height RGBA floats.
void rig_environment(uint32_t width, uint32_t height, const vec4 *texels);

// Writes a PNG that a model can name.
void rig_texture(const char *file_name, uint32_t width, uint32_t height,
                 const uint8_t (*texels)[4]);

// A new film of the view, and an old one restarted on it.
struct film *rig_film(uvec2 size, struct film_options options);
void rig_restart(struct film *film, uvec2 size, struct film_options options);

enum { FRAME_PIXEL_LIMIT = 64 * 64 };

// Linear light; or, for the 8-bit formats, their values from 0 to 255.
struct frame {
    uvec2 size;
    float pixels[FRAME_PIXEL_LIMIT][4];
};

// Brings the film to `samples`, and develops it with the view's `display`.
struct frame rig_develop(struct film *film, uvec2 size, uint32_t samples,
                         enum picture_format format);

// The same on a new film of side x side pixels.
struct frame rig_render_with(uint32_t side, uint32_t samples, struct film_options options,
                             enum picture_format format);
struct frame rig_render(uint32_t side, uint32_t samples);
struct frame rig_show(uint32_t side, uint32_t samples); // as a PNG would have it

// The pixel at these fractions of the width and height.
const float *frame_at(const struct frame *frame, double x, double y);

// Of a channel over all pixels. The error is valid where the pixels have one true value, and too
// large otherwise.
struct estimate {
    double mean, std_error, min, max;
};

struct estimate frame_estimate(const struct frame *frame, int channel);

// The root mean square over RGB.
double frame_distance(const struct frame *a, const struct frame *b);

// The mean is within `bias` and four standard errors.
#define expect_estimate(frame, channel, wanted, bias)                                              \
    do {                                                                                           \
        struct estimate found = frame_estimate(frame, channel);                                    \
        expect_near(found.mean, wanted, (bias) + 4 * found.std_error);                             \
    } while (0)

// From a point to a parallel rectangle with a corner straight above it, one unit away.
double form_factor(double x, double y);

#define expect_rgb(pixel, red, green, blue, tolerance)                                             \
    do {                                                                                           \
        expect_near((pixel)[0], red, tolerance);                                                   \
        expect_near((pixel)[1], green, tolerance);                                                 \
        expect_near((pixel)[2], blue, tolerance);                                                  \
    } while (0)

// glTF for a Lambertian material, to go between braces.
#define LAMBERT(red, green, blue)                                                                  \
    "'pbrMetallicRoughness': {'baseColorFactor': [" #red "," #green "," #blue ", 1],"              \
    "'metallicFactor': 0}, 'extensions': {'KHR_materials_specular': {'specularFactor': 0}}"

// A node's rotation that turns +z to face up, or down.
#define FACING_UP "'rotation': [-0.70710678, 0, 0, 0.70710678]"
#define FACING_DOWN "'rotation': [0.70710678, 0, 0, 0.70710678]"
