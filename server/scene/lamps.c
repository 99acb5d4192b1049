#include "scene/lamps.h"

#include <cglm/vec3.h>

#include "image/color.h"
#include "scene/bulbs.h"

// Far above any lamp's, and low enough that its products in a shader stay finite.
#define INTENSITY_LIMIT 1e28f

// A flat lamp with less than this of the scene's radius for a side is given that much, so that
// rounding cannot move a hit off it.
#define LEAST_SIDE 1e-4f

// KHR_lights_punctual's fade between a spot's cones.
static void shape_cone(struct lamp_source *source, const struct lamp *lamp)
{
    float outer = cosf(glm_rad(lamp->outer_deg));
    source->cone_scale = 1 / fmaxf(cosf(glm_rad(lamp->inner_deg)) - outer, 0.001f);
    source->cone_offset = -outer * source->cone_scale;
}

static void shape_flat(struct lamp_source *source, const struct lamp *lamp, float least)
{
    bool disc = lamp->type == LAMP_DISC;
    source->shape = disc ? SHAPE_DISC : SHAPE_RECTANGLE;
    float level = hypotf(lamp->direction[0], lamp->direction[2]);
    vec3 first = {1, 0, 0}, second;
    if (level > 1e-6f)
        glm_vec3_copy((vec3){-lamp->direction[2] / level, 0, lamp->direction[0] / level}, first);
    glm_vec3_cross(source->direction, first, second);
    glm_vec3_scale(first, fmaxf(disc ? lamp->radius : lamp->size[0] / 2, least),
                   source->first_side);
    glm_vec3_scale(second, fmaxf(disc ? lamp->radius : lamp->size[1] / 2, least),
                   source->second_side);
}

static struct lamp_source source_of(const struct lamp *lamp, const struct scene *scene)
{
    struct lamp_source source = {.radius = lamp->radius, .range = lamp->range, .cone_offset = 1};
    for (int i = 0; i < 3; i++) {
        source.position[i] = (float)(lamp->position[i] - scene->origin[i]);
        source.direction[i] = lamp->direction[i];
        source.intensity[i] = fminf(lamp->color[i] * lamp->intensity, INTENSITY_LIMIT);
    }
    if (lamp->type == LAMP_SUN)
        source.radius = sinf(glm_rad(fminf(lamp->angle_deg, 180)) / 2);
    else if (lamp->type == LAMP_SPOT)
        shape_cone(&source, lamp);
    else if (lamp->type != LAMP_POINT)
        shape_flat(&source, lamp, LEAST_SIDE * scene->radius);
    return source;
}

static struct light_node leaf_of(struct lamp_source source)
{
    struct light_node leaf = {
        .radius = source.radius, .cos_spread = 1, .intensity = luminance(source.intensity)};
    glm_vec3_copy(source.position, leaf.center);
    glm_vec3_copy(source.direction, leaf.axis);
    if (source.shape != SHAPE_SPHERE) {
        leaf.radius = hypotf(glm_vec3_norm(source.first_side), glm_vec3_norm(source.second_side));
    } else {
        // It shines alike all over its cone, and not beyond.
        leaf.cos_spread = source.cone_scale > 0 ? -source.cone_offset / source.cone_scale : -1;
        leaf.cos_reach = 0.999f;
    }
    return leaf;
}

static double solid_angle_lit(struct light_node leaf, const struct scene *scene)
{
    double sine = scene->radius / glm_vec3_norm(leaf.center);
    double subtended = sine < 1 ? 2 * M_PI * sine * sine / (1 + sqrt(1 - sine * sine)) : 4 * M_PI;
    bool flat = leaf.cos_reach == 0;
    return fmin(subtended, flat ? M_PI : 2 * M_PI * (1.001 - leaf.cos_spread));
}

static void gather(struct lamps *lamps, const struct scene *scene, const struct lamp *list,
                   uint32_t count, bool suns)
{
    for (uint32_t i = 0; i < count; i++)
        if ((list[i].type == LAMP_SUN) == suns && luminance(list[i].color) * list[i].intensity > 0)
            lamps->sources[lamps->count++] = source_of(&list[i], scene);
}

static void weigh_suns(struct lamps *lamps, const struct scene *scene)
{
    double total = 0;
    for (uint32_t i = 0; i < lamps->sun_count; i++)
        total += luminance(lamps->sources[i].intensity);
    for (uint32_t i = 0; i < lamps->sun_count; i++)
        lamps->sources[i].share = (float)(luminance(lamps->sources[i].intensity) / total);
    lamps->sun_power = total * M_PI * scene->radius * scene->radius;
}

static void weigh_lamps(struct lamps *lamps, const struct light_node *leaves,
                        const struct scene *scene)
{
    for (uint32_t i = lamps->sun_count; i < lamps->count; i++)
        lamps->local_power += leaves[i].intensity * solid_angle_lit(leaves[i], scene);
    double before = 0;
    for (uint32_t i = lamps->sun_count; i < lamps->count; i++) {
        double share = leaves[i].intensity * solid_angle_lit(leaves[i], scene) / lamps->local_power;
        lamps->sources[i].share = (float)share;
        lamps->sources[i].share_before = (float)before;
        lamps->sources[i].leaf = lamps->tree.leaves[i];
        before += share;
    }
}

bool lamps_build(struct lamps *lamps, const struct pose *pose, const struct lamp *list,
                 uint32_t count, struct error *err)
{
    *lamps = (struct lamps){0};
    const struct scene *scene = pose->scene;
    struct light_node *leaves = NULL;
    bool ok = allocate(lamps->sources, count, err) && allocate(leaves, count, err);
    if (ok) {
        gather(lamps, scene, list, count, true);
        lamps->sun_count = lamps->count;
        weigh_suns(lamps, scene);
        gather(lamps, scene, list, count, false);
        bulbs_find(lamps->sources + lamps->sun_count, lamps->count - lamps->sun_count, pose);
        for (uint32_t i = lamps->sun_count; i < lamps->count; i++)
            leaves[i] = leaf_of(lamps->sources[i]);
    }
    ok = ok && light_tree_build(&lamps->tree, leaves, lamps->count, err);
    if (ok)
        weigh_lamps(lamps, leaves, scene);
    else
        lamps_destroy(lamps);
    free(leaves);
    return ok;
}

void lamps_destroy(struct lamps *lamps)
{
    free(lamps->sources);
    light_tree_destroy(&lamps->tree);
    *lamps = (struct lamps){0};
}
