// Images that are computed from others.
#include <string.h>
#include <sys/param.h>

#include "export/exporter.h"
#include "image/color.h"

static const uint8_t WHITE[4] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX};

// Two of a material's slots that are placed alike, texel by texel. An empty one reads as white.
struct blend {
    void (*combine)(uint8_t out[4], const uint8_t *first, const uint8_t *second, float factor);
    int slots[2];
    float factor;
};

static const uint8_t *texel_of(const struct host_texture *texture, const vec2 uv)
{
    return texture->image ? texture_texel(texture, uv) : WHITE;
}

static uint32_t add_blend(struct exporter *exporter, const struct blend *blend,
                          const struct host_texture textures[2])
{
    uint32_t width = 1, height = 1;
    for (int i = 0; i < 2; i++) {
        width = MAX(width, textures[i].image ? textures[i].image->width : 1);
        height = MAX(height, textures[i].image ? textures[i].image->height : 1);
    }
    struct image image;
    if (!glb_try(&exporter->glb,
                 image_create(&image, width, height, IMAGE_RGBA8, exporter->glb.err)))
        return 0;
    uint8_t *out = image.pixels;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++, out += 4) {
            const vec2 uv = {((float)x + 0.5f) / (float)width, ((float)y + 0.5f) / (float)height};
            memcpy(out, WHITE, sizeof WHITE);
            blend->combine(out, texel_of(&textures[0], uv), texel_of(&textures[1], uv),
                           blend->factor);
        }
    uint32_t index = image_of_pixels(exporter, NULL, &image);
    image_destroy(&image);
    return index;
}

static bool has(const struct material *material, int slot)
{
    return material->slot_mask >> slot & 1;
}

static uint32_t blend_write(struct exporter *exporter, const struct material *material,
                            struct blend blend)
{
    struct host_texture textures[2] = {0};
    for (int i = 0; i < 2; i++)
        if (has(material, blend.slots[i]))
            textures[i] = texture_pixels(exporter, material->slots[blend.slots[i]].index);
    uint64_t key[] = {(uintptr_t)blend.combine, (uintptr_t)textures[0].image,
                      (uintptr_t)textures[1].image, (uint64_t)(blend.factor * 0x1p32f)};
    struct glb_note *note = glb_note(&exporter->glb, TOPIC_IMAGE, key, sizeof key);
    if (note && !note->is_set)
        *note = (struct glb_note){true, .index = add_blend(exporter, &blend, textures)};
    return texture_of_image(&exporter->glb, note ? note->index : 0,
                            &textures[!textures[0].image].sampling);
}

// As base_inputs in material.glsl.
static void combine_roughness(uint8_t out[4], const uint8_t *glossy, const uint8_t *own,
                              float roughness)
{
    out[1] = (uint8_t)lroundf(255 - (1 - roughness * (float)own[1] / 255) * (float)glossy[3]);
    out[2] = own[2];
}

static void combine_colors(uint8_t out[4], const uint8_t *first, const uint8_t *second,
                           float factor)
{
    for (int i = 0; i < 3; i++)
        out[i] =
            (uint8_t)lroundf(255
                             * srgb_from_linear(factor * linear_from_srgb((float)first[i] / 255)
                                                * linear_from_srgb((float)second[i] / 255)));
}

static bool check_placed_alike(const struct finish *finish, int slot, const char *key,
                               struct error *err)
{
    const struct texture_slot *own = &finish->values.slots[slot];
    const struct texture_slot *glossy = &finish->values.slots[SLOT_SPECULAR_GLOSSINESS];
    bool alike = own->uv_set == glossy->uv_set;
    for (int i = 0; i < 2; i++)
        alike &= own->u_axis[i] == glossy->u_axis[i] && own->v_axis[i] == glossy->v_axis[i]
                 && own->offset[i] == glossy->offset[i];
    return alike || !has(&finish->values, slot)
           || fail(err,
                   "material \"%.160s\": glTF needs specularGlossinessTexture and %s as one image, "
                   "so they must be placed alike",
                   finish->name ? finish->name : "", key);
}

static void set_map(struct finish *finish, int slot, uint32_t texture)
{
    finish->mask |= 1u << slot;
    finish->maps[slot] = finish->values.slots[SLOT_SPECULAR_GLOSSINESS];
    finish->maps[slot].index = texture;
}

void blend_glossiness(struct exporter *exporter, struct finish *finish)
{
    enum { GLOSSY = SLOT_SPECULAR_GLOSSINESS, ROUGH = SLOT_METALLIC_ROUGHNESS };
    struct glb *glb = &exporter->glb;
    struct material *values = &finish->values;
    if (!glb_try(glb, check_placed_alike(finish, ROUGH, "metallicRoughnessTexture", glb->err)
                          && check_placed_alike(finish, SLOT_SPECULAR_COLOR, "specularColorTexture",
                                                glb->err)))
        return;
    struct blend roughness = {combine_roughness, {GLOSSY, ROUGH}, values->roughness};
    struct blend color = {combine_colors, {GLOSSY, SLOT_SPECULAR_COLOR}, 1};
    set_map(finish, ROUGH, blend_write(exporter, values, roughness));
    set_map(finish, SLOT_SPECULAR_COLOR,
            has(values, SLOT_SPECULAR_COLOR)
                ? blend_write(exporter, values, color)
                : texture_write(exporter, values->slots[GLOSSY].index));
    values->roughness = 1;
}

static void combine_without_metal(uint8_t out[4], const uint8_t *glossy, const uint8_t *own,
                                  float roughness)
{
    combine_roughness(out, glossy, own, roughness);
    out[2] = UINT8_MAX;
}

uint32_t blend_roughness_alone(struct exporter *exporter, const struct material *material)
{
    return blend_write(exporter, material,
                       (struct blend){combine_without_metal,
                                      {SLOT_SPECULAR_GLOSSINESS, SLOT_METALLIC_ROUGHNESS},
                                      material->roughness});
}

// A search in breadth.
static bool spread_colors(struct image *image, uint32_t *queue, bool *is_reached)
{
    uint8_t(*texels)[4] = image->pixels;
    size_t width = image->width, count = width * image->height, end = 0;
    for (size_t i = 0; i < count; i++)
        if ((is_reached[i] = texels[i][3] > 0))
            queue[end++] = (uint32_t)i;
    bool changes = false;
    for (size_t next = 0; next < end; next++) {
        size_t at = queue[next];
        const size_t beside[] = {at % width ? at - 1 : at, (at + 1) % width ? at + 1 : at,
                                 at >= width ? at - width : at,
                                 at + width < count ? at + width : at};
        for (size_t i = 0; i < COUNT_OF(beside); i++) {
            if (is_reached[beside[i]])
                continue;
            is_reached[beside[i]] = true;
            queue[end++] = (uint32_t)beside[i];
            changes |= memcmp(texels[beside[i]], texels[at], 3) != 0;
            memcpy(texels[beside[i]], texels[at], 3);
        }
    }
    return changes;
}

bool blend_spread(struct glb *glb, struct image *image)
{
    size_t count = (size_t)image->width * image->height;
    uint32_t *queue = NULL;
    bool *is_reached = NULL;
    bool changes = glb_allocate(glb, queue, count) && glb_allocate(glb, is_reached, count)
                   && spread_colors(image, queue, is_reached);
    free(queue);
    free(is_reached);
    return changes;
}

// The renderer filters ink with its alpha premultiplied. glTF does not, so whatever colour lay
// under the clear texels would fringe it.
static uint32_t add_ink(struct exporter *exporter, const char *name, const struct image *image)
{
    struct glb *glb = &exporter->glb;
    struct image spread;
    if (!glb_try(glb, image_create(&spread, image->width, image->height, IMAGE_RGBA8, glb->err)))
        return 0;
    memcpy(spread.pixels, image->pixels, (size_t)4 * image->width * image->height);
    uint32_t index = blend_spread(glb, &spread) ? image_of_pixels(exporter, name, &spread)
                                                : image_of_catalog(exporter, name, image);
    image_destroy(&spread);
    return index;
}

uint32_t blend_ink(struct exporter *exporter, const char *name, const struct image *image)
{
    const uint64_t key[] = {(uintptr_t)add_ink, catalog_identity(image)};
    struct glb_note *note = glb_note(&exporter->glb, TOPIC_IMAGE, key, sizeof key);
    if (note && !note->is_set)
        *note = (struct glb_note){true, .index = add_ink(exporter, name, image)};
    return note ? note->index : 0;
}
