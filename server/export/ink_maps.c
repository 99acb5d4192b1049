// Maps for one patch, computed from the ink and the surface under each texel.
#include <cglm/vec4.h>

#include "export/ink.h"
#include "export/raster.h"
#include "image/color.h"

// Texels along the decal's longer side: as many as it or the surface has, within these.
enum { LEAST_SIDE = 256, GREATEST_SIDE = 2048 };

// As in decals.glsl: all is premultiplied by the share of the surface that it covers.
struct ink {
    vec3 color;
    float coverage, metallic, roughness, roughness_share;
};

struct press {
    const struct inking *inking;
    struct model_primitive patches[2]; // alike, but with each of the part's sets as their second
    struct raster raster;
    uint32_t sticker_count;
    const struct sticker *stickers[DECAL_LIMIT]; // that are mixed in, from the bottom up
    struct host_texture textures[SLOT_COUNT];    // the surface's that are read
    float decoded[2][256];                       // bytes as linear values, and as sRGB
};

// One map as it is computed. `value` gives a texel, in linear light.
struct plate {
    const struct press *press;
    int slot;
    void (*value)(vec4 out, const struct plate *plate, const struct raster_texel *texel);
    vec4 own, inked; // a mixture is own x the surface's texel, and `inked` where there is ink
    struct image image;
};

// Bilinear, in linear light.
static void filter(vec4 out, const struct host_texture *texture, const vec2 uv,
                   const float decoded[256], bool premultiplies)
{
    const vec2 size = {(float)texture->image->width, (float)texture->image->height};
    glm_vec4_zero(out);
    for (int corner = 0; corner < 4; corner++) {
        vec2 center = {uv[0], uv[1]};
        float weight = texture->sampling.nearest ? 0.25f : 1;
        for (int i = 0; i < 2 && !texture->sampling.nearest; i++) {
            float at = uv[i] * size[i] - 0.5f, texel = floorf(at) + (float)(corner >> i & 1);
            weight *= 1 - fabsf(at - texel);
            center[i] = (texel + 0.5f) / size[i];
        }
        const uint8_t *bytes = texture_texel(texture, center);
        float alpha = (float)bytes[3] / 255;
        for (int i = 0; i < 3; i++)
            out[i] += weight * decoded[bytes[i]] * (premultiplies ? alpha : 1);
        out[3] += weight * alpha;
    }
}

static void read_surface(vec4 out, const struct press *press, int slot,
                         const struct raster_texel *texel)
{
    const struct texture_slot *map = &press->inking->under->slots[slot];
    if (!press->textures[slot].image) {
        glm_vec4_copy((vec4){1, slot == SLOT_ANISOTROPY ? 0.5f : 1, 1, 1}, out);
        return;
    }
    const struct model_primitive *patch = &press->patches[map->uv_set];
    vec2 stored, uv;
    raster_read(stored, texel, patch, *patch->uvs[1], 2);
    texture_slot_place(uv, map, stored);
    filter(out, &press->textures[slot], uv, press->decoded[SLOTS_IN_SRGB >> slot & 1], false);
}

static void read_sticker(vec4 out, const struct press *press, const struct sticker *sticker,
                         const vec2 uv)
{
    filter(out, &(struct host_texture){sticker->image, TEXTURE_CLAMPED}, uv, press->decoded[1],
           true);
}

static struct direction normal_at(const struct model_primitive *patch,
                                  const struct raster_texel *texel)
{
    const uint32_t *corners = patch->indices + 3 * (size_t)texel->triangle;
    vec3 normal, *at = patch->positions;
    if (!patch->normals)
        return direction_unit(direction_cross(direction_between(at[corners[0]], at[corners[1]]),
                                              direction_between(at[corners[0]], at[corners[2]])));
    raster_read(normal, texel, patch, *patch->normals, 3);
    return direction_unit(direction_of(normal));
}

// ink_at in decals.glsl. `top` receives the coverage of the last decal alone.
static struct ink ink_at(const struct press *press, const struct raster_texel *texel, float *top)
{
    vec3 offset;
    raster_read(offset, texel, press->patches, *press->patches->positions, 3);
    struct direction point = direction_add(press->inking->request.center, direction_of(offset), 1);
    struct direction normal = normal_at(press->patches, texel);
    struct ink total = {0};
    for (uint32_t i = 0; i < press->sticker_count; i++) {
        const struct decal *decal = &press->stickers[i]->placed.decal;
        struct direction place = affine_point(patch_box_from_scene(decal), point);
        bool misses = fmax(fmax(fabs(place.x), fabs(place.y)), fabs(place.z)) >= 1
                      || direction_dot(normal, direction_of(decal->axis)) <= 0;
        if (misses && i + 1 < press->sticker_count)
            continue;
        vec4 ink;
        read_sticker(ink, press, press->stickers[i],
                     (vec2){(float)(place.x + 1) / 2, (float)(place.y + 1) / 2});
        glm_vec4_scale(ink, decal->opacity * (float)patch_fade(normal, decal), ink);
        float alpha = *top = ink[3], kept = 1 - alpha, share = decal->roughness < 0 ? 0 : alpha;
        for (int c = 0; c < 3; c++)
            total.color[c] = kept * total.color[c] + decal->color[c] * ink[c];
        total.coverage = kept * total.coverage + alpha;
        total.metallic = kept * total.metallic + alpha * decal->metallic;
        total.roughness = kept * total.roughness + share * decal->roughness;
        total.roughness_share = kept * total.roughness_share + share;
    }
    return total;
}

static bool is_hole(const struct material *under, float alpha)
{
    return under->alpha_mode == ALPHA_MASK && under->opacity * alpha < under->alpha_cutoff;
}

static void holed_value(vec4 out, const struct plate *plate, const struct raster_texel *texel)
{
    const struct press *press = plate->press;
    vec4 surface;
    vec2 uv;
    raster_read(uv, texel, press->patches, *press->patches->uvs[0], 2);
    read_sticker(out, press, press->inking->sticker, uv);
    read_surface(surface, press, SLOT_BASE_COLOR, texel);
    for (int i = 0; i < 3 && out[3] > 0; i++)
        out[i] /= out[3];
    out[3] *= !is_hole(press->inking->under, surface[3]);
}

// ink_inputs in material.glsl.
static void mixed_value(vec4 out, const struct plate *plate, const struct raster_texel *texel)
{
    float top = 0;
    struct ink ink = ink_at(plate->press, texel, &top);
    vec4 own;
    read_surface(own, plate->press, plate->slot, texel);
    if (plate->slot == SLOT_BASE_COLOR) {
        vec4 tint;
        raster_read(tint, texel, plate->press->patches, *plate->press->patches->colors, 4);
        glm_vec4_mul(own, tint, own);
    }
    for (int i = 0; i < 3; i++) {
        own[i] *= plate->own[i];
        float inked = plate->slot == SLOT_BASE_COLOR ? ink.color[i]
                      : isnan(plate->inked[i])       ? ink.coverage * own[i]
                                                     : ink.coverage * plate->inked[i];
        out[i] = (1 - ink.coverage) * own[i] + inked;
    }
    if (plate->slot == SLOT_METALLIC_ROUGHNESS) {
        out[1] = (1 - ink.roughness_share) * own[1] + ink.roughness;
        out[2] += ink.metallic;
    }
    out[3] = plate->slot != SLOT_BASE_COLOR
             || (top > 0 && !is_hole(plate->press->inking->under, own[3]));
}

static void print_row(void *context, size_t y)
{
    const struct plate *plate = context;
    size_t width = plate->image.width;
    for (size_t i = y * width; i < (y + 1) * width; i++) {
        const struct raster_texel *texel = &plate->press->raster.texels[i];
        vec4 value;
        if (texel->triangle == NO_INDEX)
            continue;
        plate->value(value, plate, texel);
        for (size_t c = 0; c < 4; c++) {
            float level = fminf(fmaxf(value[c], 0), 1);
            ((uint8_t *)plate->image.pixels)[4 * i + c] = (uint8_t)lroundf(
                255
                * (c < 3 && SLOTS_IN_SRGB >> plate->slot & 1 ? srgb_from_linear(level) : level));
        }
    }
}

static void print(struct finish *ink, struct press *press, struct plate plate)
{
    struct exporter *exporter = press->inking->exporter;
    struct glb *glb = &exporter->glb;
    const struct material *under = press->inking->under;
    if (under->slot_mask >> plate.slot & 1)
        press->textures[plate.slot] = texture_pixels(exporter, under->slots[plate.slot].index);
    plate.press = press;
    if (!glb_try(glb, image_create(&plate.image, press->raster.width, press->raster.height,
                                   IMAGE_RGBA8, glb->err)))
        return;
    pool_for(exporter->pool, plate.image.height, print_row, &plate);
    blend_spread(glb, &plate.image);
    ink->mask |= 1u << plate.slot;
    ink->maps[plate.slot] = press->raster.frame;
    ink->maps[plate.slot].index =
        texture_of_image(glb, image_of_pixels(exporter, ink->name, &plate.image), &TEXTURE_CLAMPED);
    image_destroy(&plate.image);
}

static double area_of(vec2 *uvs, const uint32_t corners[3])
{
    const float *a = uvs[corners[0]], *b = uvs[corners[1]], *c = uvs[corners[2]];
    return fabs((double)(b[0] - a[0]) * (c[1] - a[1]) - (double)(b[1] - a[1]) * (c[0] - a[0]));
}

// Of the surface's colour map, over the whole decal if it went on as under the patch.
static double count_surface_texels(const struct press *press)
{
    const struct material *under = press->inking->under;
    const struct texture_slot *map = &under->slots[SLOT_BASE_COLOR];
    const struct image *image = under->slot_mask >> SLOT_BASE_COLOR & 1
                                    ? texture_pixels(press->inking->exporter, map->index).image
                                    : NULL;
    if (!image)
        return 0;
    const struct model_primitive *patch = &press->patches[map->uv_set];
    double areas[2] = {0};
    for (size_t i = 0; i < 2 * (size_t)patch->triangle_count; i++)
        areas[i % 2] += area_of(patch->uvs[i % 2], patch->indices + i / 2 * 3);
    double repeats =
        fabs((double)map->u_axis[0] * map->v_axis[1] - (double)map->u_axis[1] * map->v_axis[0]);
    return areas[0] > 0 ? areas[1] / areas[0] * repeats * image->width * image->height : 0;
}

static bool press_create(struct press *press, const struct inking *inking)
{
    struct glb *glb = &inking->exporter->glb;
    *press = (struct press){.inking = inking};
    for (int i = 0; i < 256; i++) {
        press->decoded[0][i] = (float)i / 255;
        press->decoded[1][i] = linear_from_srgb((float)i / 255);
    }
    struct patch_request request = inking->request;
    request.takes_colors = true;
    for (request.uv_set = 0; request.uv_set < 2; request.uv_set++)
        if (!glb_try(glb, patch_cut(&press->patches[request.uv_set], &request, glb->err)))
            return false;
    double width = inking->sticker->image->width, height = inking->sticker->image->height;
    double side = fmax(width, height), finer = sqrt(count_surface_texels(press) / width / height);
    double scale = fmin(fmax(ceil(fmax(finer, LEAST_SIDE / side)), 1), GREATEST_SIDE / side);
    return glb_try(glb, raster_create(&press->raster, press->patches,
                                      (double[]){scale * width, scale * height},
                                      direction_of(request.decal->axis), glb->err));
}

static void press_destroy(struct press *press)
{
    patch_destroy(&press->patches[0]);
    patch_destroy(&press->patches[1]);
    free(press->raster.texels);
}

void ink_cut_holes(struct finish *ink, const struct inking *inking)
{
    struct press press;
    if (press_create(&press, inking))
        print(ink, &press, (struct plate){.slot = SLOT_BASE_COLOR, holed_value});
    press_destroy(&press);
}

// A mixture hides the patches under it, so it takes in their ink too.
static void list_stickers(struct press *press)
{
    const struct inking *inking = press->inking;
    const struct exporter *exporter = inking->exporter;
    for (const struct sticker *sticker = inking->stickers; sticker <= inking->sticker; sticker++)
        if (sticker->placed.has_area
            && view_decal_may_lie_on(sticker->asked, sticker->placed.center_part, &exporter->pose,
                                     exporter->materials.variant, inking->request.part))
            press->stickers[press->sticker_count++] = sticker;
}

// Moves a colour's factor into its map, as far as a map can hold it.
static void mix_color(struct finish *ink, struct press *press, int slot, vec3 factor)
{
    struct plate plate = {.slot = slot, mixed_value};
    for (int i = 0; i < 3; i++) {
        float kept = fmaxf(factor[i], 1);
        plate.own[i] = factor[i] / kept;
        plate.inked[i] = 1 / kept;
        factor[i] = kept;
    }
    print(ink, press, plate);
}

static bool is_grey(const vec3 color, float level)
{
    return color[0] == level && color[1] == level && color[2] == level;
}

static void mix_maps(struct finish *ink, struct press *press)
{
    struct material *values = &ink->values;
    mix_color(ink, press, SLOT_BASE_COLOR, values->base_color);
    print(ink, press,
          (struct plate){.slot = SLOT_METALLIC_ROUGHNESS,
                         mixed_value,
                         {1, values->roughness, values->metallic},
                         {1, 0, 0}});
    values->roughness = values->metallic = 1;
    if (!is_grey(values->specular_color, 1) || values->slot_mask >> SLOT_SPECULAR_COLOR & 1)
        mix_color(ink, press, SLOT_SPECULAR_COLOR, values->specular_color);
    // What ink hides. An anisotropy map's direction stays.
    const struct {
        int slot;
        bool is_used;
        float rest;
    } hidden[] = {{SLOT_EMISSIVE, !is_grey(values->emissive, 0), 0},
                  {SLOT_SHEEN_COLOR, !is_grey(values->sheen_color, 0), 0},
                  {SLOT_IRIDESCENCE, values->iridescence > 0, 0},
                  {SLOT_ANISOTROPY, values->anisotropy > 0, NAN}};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        if (hidden[i].is_used)
            print(ink, press,
                  (struct plate){.slot = hidden[i].slot,
                                 mixed_value,
                                 {1, 1, 1},
                                 {hidden[i].rest, hidden[i].rest, 0}});
}

void ink_mix(struct finish *ink, const struct inking *inking)
{
    struct press press;
    if (press_create(&press, inking)) {
        list_stickers(&press);
        mix_maps(ink, &press);
    }
    press_destroy(&press);
    ink->is_mixed = true;
    ink->values.alpha_mode = ALPHA_MASK;
    ink->values.alpha_cutoff = material_default().alpha_cutoff;
    ink->values.opacity = 1;
}
