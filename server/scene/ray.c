#include "scene/ray.h"

#include "scene/bvh_walk.h"
#include "scene/scene_transform.h"

// Glass that is any rougher blurs what is behind it past recognition.
#define CLEAR_ROUGHNESS 0.3f

struct cast {
    const struct surfaces *surfaces;
    struct ray ray;
    struct ray_hit *hit;
    struct bvh_segment in_scene, in_instance;
    struct bvh_instance within;
    bool mirrors; // the instance does
};

float ray_hit_channel(const struct surfaces *surfaces, const struct ray_hit *hit, int index,
                      int channel)
{
    const struct material *material = surfaces_material(surfaces, hit->part);
    if (!(material->slot_mask >> index & 1))
        return 1;
    const struct model *model = &surfaces->pose->scene->model;
    const struct texture_slot *slot = &material->slots[index];
    struct host_texture texture =
        slot->index < model->texture_count
            ? model_host_texture(model, slot->index)
            : surfaces->added_textures[slot->index - model->texture_count];
    vec2 uv;
    texture_slot_place(uv, slot, hit->point.uvs[slot->uv_set]);
    return texture_channel(&texture, uv, channel);
}

static bool is_cut_out(const struct surfaces *surfaces, const struct ray_hit *hit,
                       const struct material *material)
{
    return material->alpha_mode != ALPHA_OPAQUE
           && material->opacity * hit->point.alpha
                      * ray_hit_channel(surfaces, hit, SLOT_BASE_COLOR, 3)
                  < (material->alpha_mode == ALPHA_MASK ? material->alpha_cutoff : 0.5f);
}

static bool is_clear(const struct surfaces *surfaces, const struct ray_hit *hit,
                     const struct material *material)
{
    if (material->transmission == 0 || material->unlit)
        return false;
    float transmission =
        material->transmission * ray_hit_channel(surfaces, hit, SLOT_TRANSMISSION, 0);
    float roughness =
        material->roughness * ray_hit_channel(surfaces, hit, SLOT_METALLIC_ROUGHNESS, 1);
    float metallic =
        material->metallic * ray_hit_channel(surfaces, hit, SLOT_METALLIC_ROUGHNESS, 2);
    return transmission * (1 - metallic) >= 0.5f && roughness <= CLEAR_ROUGHNESS;
}

static bool stops_ray(const struct cast *cast, const struct ray_hit *hit)
{
    const struct surfaces *surfaces = cast->surfaces;
    if (!surfaces->materials)
        return true;
    const struct material *material = surfaces_material(surfaces, hit->part);
    return !(cast->ray.culls && hit->on_back && material_is_culled(material))
           && (cast->ray.ignores_alpha || !is_cut_out(surfaces, hit, material))
           && !(cast->ray.passes_glass && is_clear(surfaces, hit, material));
}

// Each corner weighs as the volume that the ray spans with the opposite edge, which is the same
// with the other sign in the triangle across that edge: no ray passes between them.
static bool triangle_intersect(struct ray_hit *hit, double weights[3],
                               const struct bvh_triangle *triangle,
                               const struct bvh_segment *segment)
{
    struct direction origin = direction_from(segment->origin),
                     along = direction_from(segment->direction);
    const struct direction corners[] = {direction_add(direction_of(triangle->a), origin, -1),
                                        direction_add(direction_of(triangle->b), origin, -1),
                                        direction_add(direction_of(triangle->c), origin, -1)};
    double total = 0;
    for (int i = 0; i < 3; i++)
        total += weights[i] =
            direction_dot(along, direction_cross(corners[(i + 1) % 3], corners[(i + 2) % 3]));
    hit->on_back = total > 0;
    hit->t = 0;
    for (int i = 0; i < 3; i++) {
        if (total == 0 || (weights[i] /= total) < 0)
            return false;
        hit->t += weights[i] * direction_dot(corners[i], along) / direction_dot(along, along);
    }
    return hit->t >= 0 && hit->t < segment->t_max;
}

// A part that has moved is an instance, and leaves its baked copy behind.
static void visit_triangle(void *context, uint32_t item)
{
    struct cast *cast = context;
    const struct pose *pose = cast->surfaces->pose;
    const struct bvh_triangle *triangle =
        &cast->surfaces->stores[cast->within.store]->bvh_triangles[item];
    struct ray_hit hit = {.part = cast->within.first_part + triangle->part};
    const struct pose_part *part = &pose->parts[hit.part];
    double weights[3];
    if (!triangle_intersect(&hit, weights, triangle, &cast->in_instance) || part->hidden
        || part->instance != cast->within.instance)
        return;
    hit.point =
        pose_point(pose, hit.part, triangle->triangle - part->first_triangle,
                   (double[]){weights[0], weights[1 + cast->mirrors], weights[2 - cast->mirrors]});
    if (stops_ray(cast, &hit)) {
        *cast->hit = hit;
        cast->in_scene.t_max = cast->in_instance.t_max = hit.t;
    }
}

static void walk_instance(struct cast *cast)
{
    bvh_walk(cast->surfaces->stores[cast->within.store]->bvh_nodes, cast->within.root,
             &cast->in_instance, visit_triangle, cast);
}

static void visit_instance(void *context, uint32_t item)
{
    struct cast *cast = context;
    const struct geometry *top = cast->surfaces->stores[STORE_OWN];
    cast->within = top->bvh_instances[item];
    const vec4 *rows = top->instances[cast->within.instance].object_from_world;
    for (int i = 0; i < 3; i++) {
        cast->in_instance.origin[i] =
            direction_dot(direction_of(rows[i]), cast->ray.origin) + rows[i][3];
        cast->in_instance.direction[i] = direction_dot(direction_of(rows[i]), cast->ray.direction);
    }
    cast->mirrors = direction_dot(direction_of(rows[0]),
                                  direction_cross(direction_of(rows[1]), direction_of(rows[2])))
                    < 0;
    walk_instance(cast);
}

bool ray_cast(struct ray_hit *hit, const struct surfaces *surfaces, struct ray ray)
{
    struct bvh_segment segment = {.t_max = ray.t_max};
    direction_to(segment.origin, ray.origin);
    direction_to(segment.direction, ray.direction);
    struct cast cast = {surfaces, ray, hit, segment, .in_instance = segment};
    const struct geometry *top = surfaces->stores[STORE_OWN];
    hit->part = NO_INDEX;
    if (top->instance_count > 1)
        bvh_walk(top->bvh_nodes, 0, &cast.in_scene, visit_instance, &cast);
    else
        walk_instance(&cast);
    return hit->part != NO_INDEX;
}

bool ray_cast_both_ways(struct ray_hit *hit, const struct surfaces *surfaces, struct ray ray)
{
    bool is_ahead = ray_cast(hit, surfaces, ray);
    ray.t_max = is_ahead ? hit->t : ray.t_max;
    ray.direction = direction_scale(ray.direction, -1);
    struct ray_hit behind;
    if (!ray_cast(&behind, surfaces, ray))
        return is_ahead;
    *hit = behind;
    hit->t = -behind.t;
    hit->on_back = !behind.on_back;
    return true;
}
