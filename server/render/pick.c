#include "render/pick.h"

#include "render/internal.h"

// Hotspots are located to this fraction of the picture, which keeps a frame's header short, and no
// further than so many pictures away.
#define PLACE_STEPS 1e5
#define PLACE_LIMIT 1e3

// Through the middle of the lens, as generate.comp has it.
static struct ray camera_ray(const struct job *job, double x, double y)
{
    struct direction offset =
        direction_add(direction_scale(direction_of(job->right), x * job->size.x - job->center[0]),
                      direction_of(job->down), y * job->size.y - job->center[1]);
    struct ray ray = {direction_of(job->eye), direction_of(job->forward), INFINITY, .culls = true};
    struct direction *moved = job->flags & JOB_ORTHOGRAPHIC ? &ray.origin : &ray.direction;
    *moved = direction_add(*moved, offset, 1);
    return ray;
}

// As floor.glsl has it; INFINITY for a miss.
static double floor_distance(const struct job *job, struct ray ray)
{
    double drop = ray.origin.y - job->floor_height;
    if (!(job->flags & JOB_FLOOR) || ray.direction.y >= 0 || drop <= 0)
        return INFINITY;
    double t = drop / -ray.direction.y;
    struct direction point = ray_point(ray, t);
    double offset =
        fmax(fabs(point.x - job->floor_center[0]), fabs(point.z - job->floor_center[1]));
    return offset <= job->floor_half_size ? t : INFINITY;
}

bool point_check_in_picture(const vec2 at, struct error *err)
{
    return (at[0] >= 0 && at[0] <= 1 && at[1] >= 0 && at[1] <= 1)
           || fail(err, "the point %g, %g is outside the picture, which runs from 0 to 1", at[0],
                   at[1]);
}

bool shot_pick(struct shot *shot, vec2 at, struct pick *hit, struct error *err)
{
    *hit = (struct pick){0};
    if (!point_check_in_picture(at, err))
        return false;
    struct ray ray = camera_ray(&shot->job, at[0], at[1]);
    ray.t_max = floor_distance(&shot->job, ray);
    struct ray_hit found;
    if (!ray_cast(&found, &shot->look->surfaces, ray))
        return true;
    const struct scene *scene = shot->pose->scene;
    const struct pose_part *part = &shot->pose->parts[found.part];
    uint32_t material = primitive_material(part->primitive, shot->look->resolved.variant);
    *hit = (struct pick){true,
                         part->node,
                         material,
                         scene->model.nodes[part->node].name,
                         scene->model.materials[material].name,
                         .uv = {found.point.uvs[0][0], found.point.uvs[0][1]}};
    direction_to(hit->position,
                 direction_add(ray_point(ray, found.t), direction_from(scene->origin), 1));
    direction_to(hit->normal,
                 direction_add((struct direction){0}, found.point.normal, found.on_back ? -1 : 1));
    return true;
}

static cJSON *finished(cJSON *json, bool ok, struct error *err)
{
    if (json && ok)
        return json;
    cJSON_Delete(json);
    error_set(err, ERROR_INTERNAL, "out of memory");
    return NULL;
}

static cJSON *name_or_null(const char *name)
{
    return name ? cJSON_CreateString(name) : cJSON_CreateNull();
}

cJSON *pick_describe(const struct pick *hit, struct error *err)
{
    if (!hit->found)
        return finished(cJSON_CreateNull(), true, err);
    cJSON *json = cJSON_CreateObject();
    bool ok =
        json && cJSON_AddItemToObjectCS(json, "node", name_or_null(hit->node))
        && cJSON_AddNumberToObject(json, "nodeIndex", hit->node_index)
        && cJSON_AddItemToObjectCS(json, "material", name_or_null(hit->material))
        && cJSON_AddNumberToObject(json, "materialIndex", hit->material_index)
        && cJSON_AddItemToObjectCS(json, "position", cJSON_CreateDoubleArray(hit->position, 3))
        && cJSON_AddItemToObjectCS(json, "normal", cJSON_CreateDoubleArray(hit->normal, 3))
        && cJSON_AddItemToObjectCS(json, "uv", cJSON_CreateFloatArray(hit->uv, 2));
    return finished(json, ok, err);
}

static bool add_hotspot(cJSON *object, const struct view_hotspot *item, const struct shot *shot)
{
    struct hotspot hotspot = hotspot_posed(item->at_rest, shot->pose);
    struct direction point = direction_add(direction_from(hotspot.position),
                                           direction_from(shot->pose->scene->origin), -1);
    double place[2];
    bool visible = job_project(place, &shot->job, point) && fmin(place[0], place[1]) >= 0
                   && fmax(place[0], place[1]) <= 1;
    if (visible) {
        struct ray sight = camera_ray(&shot->job, place[0], place[1]);
        bool is_under_floor = point.y < shot->job.floor_height - hotspot_leeway(shot->pose)
                              && isfinite(floor_distance(&shot->job, sight));
        visible = !is_under_floor && hotspot_is_seen(&hotspot, &shot->look->surfaces, sight.origin);
    }
    cJSON *json = cJSON_AddObjectToObject(object, item->name);
    bool ok = true;
    for (int i = 0; i < 2; i++)
        ok = ok
             && cJSON_AddNumberToObject(
                 json, i ? "y" : "x",
                 round(PLACE_STEPS * fmin(fmax(place[i], -PLACE_LIMIT), PLACE_LIMIT)) / PLACE_STEPS
                     + 0.0);
    return ok && cJSON_AddBoolToObject(json, "visible", visible)
           && cJSON_AddItemToObjectCS(json, "position",
                                      cJSON_CreateDoubleArray(hotspot.position, 3));
}

cJSON *shot_hotspots(struct shot *shot, const struct view *view, struct error *err)
{
    struct view_hotspots hotspots;
    if (!view_hotspots_resolve(&hotspots, view, &shot->pose->scene->model, err))
        return NULL;
    cJSON *json = cJSON_CreateObject();
    bool ok = true;
    for (uint32_t i = 0; ok && i < hotspots.count; i++)
        ok = add_hotspot(json, &hotspots.items[i], shot);
    return finished(json, ok, err);
}
