// A view's `lights`. What an entry leaves unset is the model's lamp's, or else follows the model's
// size, so that an empty entry is a key light.
#include "view/names.h"
#include "view/point.h"
#include "view/value.h"

#define KEY_LUX 2.0      // at the target; a white environment gives pi
#define KEY_DISTANCE 3.0 // in radii of the model, like the two below
#define KEY_SIDE 1.5f
#define KEY_BULB_RADIUS 0.2f
#define SUN_ANGLE_DEG 0.53f // the real one's

// 45 degrees up, and 45 to the left of the camera that frames the model.
static const double key_direction[3] = {-0.1830127, 0.7071068, 0.6830127};

static const enum lamp_type lamp_types[] = {[SHAPE_RECTANGLE] = LAMP_RECTANGLE,
                                            [SHAPE_DISC] = LAMP_DISC,
                                            [SHAPE_SPHERE] = LAMP_POINT,
                                            [SHAPE_SPOT] = LAMP_SPOT,
                                            [SHAPE_SUN] = LAMP_SUN};

static void number_default(float *number, double fallback)
{
    if (isnan(*number))
        *number = (float)fallback;
}

// The numbers of a lamp that the model does not have; NAN where they are still to be chosen.
static struct lamp unset_lamp(void)
{
    return (struct lamp){LAMP_RECTANGLE,     .position = {NAN}, .direction = {NAN},
                         .color = {1, 1, 1}, .intensity = NAN,  .radius = NAN,
                         .size = {NAN, NAN}, .inner_deg = NAN,  .outer_deg = NAN,
                         .angle_deg = NAN};
}

// Keeps what still has a meaning: candela are not lux, and a point has no direction.
static struct lamp retyped(const struct lamp *old, enum lamp_type type)
{
    struct lamp lamp = unset_lamp();
    lamp.type = type;
    lamp.range = old->range;
    memcpy(lamp.color, old->color, sizeof lamp.color);
    if (old->type != LAMP_POINT)
        memcpy(lamp.direction, old->direction, sizeof lamp.direction);
    if (old->type != LAMP_SUN && type != LAMP_SUN) {
        memcpy(lamp.position, old->position, sizeof lamp.position);
        lamp.intensity = old->intensity;
    }
    return lamp;
}

static void store_entries(struct light_entry *entry, const cJSON *const *entries, int count)
{
    for (int i = 0; i < count; i++)
        field_store_given(entry, view_field_member(&view_root, "lights"), entries[i]);
}

// Later entries win. Any may be NULL.
static struct light_entry read_entries(const struct lamp *base, const cJSON *const *entries,
                                       int count)
{
    struct light_entry entry = {NO_INDEX, .target = {NAN}, .lamp = *base};
    store_entries(&entry, entries, count);
    if (entry.shape != NO_INDEX && lamp_types[entry.shape] != base->type) {
        entry.lamp = retyped(base, lamp_types[entry.shape]);
        store_entries(&entry, entries, count);
    }
    return entry;
}

// `distance` is to the target, or to the model's centre without one.
static bool place_lamp(struct light_entry *entry, double *distance,
                       const struct pose_bounds *bounds, struct error *err)
{
    struct lamp *lamp = &entry->lamp;
    bool aims = !isnan(entry->target[0]) || isnan(lamp->direction[0]);
    point_default(entry->target, bounds->center);
    double key[3];
    for (int i = 0; i < 3; i++)
        key[i] = entry->target[i] + KEY_DISTANCE * bounds->radius * key_direction[i];
    point_default(lamp->position, key);
    *distance = span(lamp->position, entry->target);
    bool apart = *distance > LEAST_SPAN;
    for (int i = 0; aims && i < 3; i++)
        lamp->direction[i] =
            (float)(apart ? (entry->target[i] - lamp->position[i]) / *distance : -key_direction[i]);
    return apart || !aims || lamp->type == LAMP_POINT
           || fail(err, "its position is at its target, so it has no direction");
}

static void choose_the_rest(struct lamp *lamp, double distance, float radius)
{
    double reach = fmax(distance, radius); // a lamp within the model lights its outside
    number_default(&lamp->intensity, lamp->type == LAMP_SUN ? KEY_LUX : KEY_LUX * reach * reach);
    number_default(&lamp->radius,
                   radius * (lamp->type == LAMP_DISC ? KEY_SIDE / 2 : KEY_BULB_RADIUS));
    for (int i = 0; i < 2; i++)
        number_default(&lamp->size[i], KEY_SIDE * radius);
    double covering_deg = fmax(asin(radius / reach) / RADIANS, 0.01);
    number_default(&lamp->outer_deg, fmin(1.25 * fmax(covering_deg, lamp->inner_deg), 90));
    number_default(&lamp->inner_deg, 0.8 * lamp->outer_deg);
    lamp->inner_deg = fminf(lamp->inner_deg, lamp->outer_deg);
    number_default(&lamp->angle_deg, SUN_ANGLE_DEG);
}

static bool add_lamp(struct view_lamps *resolved, struct light_entry entry, const struct pose *pose,
                     struct error *err)
{
    double distance;
    struct lamp *lamp = &entry.lamp;
    if (!place_lamp(&entry, &distance, &pose->framing, err))
        return false;
    choose_the_rest(lamp, distance, pose->framing.radius);
    if (lamp->intensity > 0 && lamp->color[0] + lamp->color[1] + lamp->color[2] > 0)
        resolved->lamps[resolved->count++] = *lamp;
    return true;
}

struct resolver {
    struct view_lamps *resolved;
    const struct pose *pose;
    struct entry_list list;
    uint32_t posed_count, listed_count; // of the model's lamps so far; `inspect` lists some
    struct error *err;
    struct lamp_origin *origins; // or NULL
};

// Of the lamp that is about to be added.
static void note_origin(const struct resolver *resolver, struct lamp_origin origin)
{
    if (resolver->origins)
        resolver->origins[resolver->resolved->count] = origin;
}

// It answers to its own name, its node's and its place in the list; the later wins. Those of a
// hidden lamp are reached too, so that its entries do not turn into new lamps.
static bool add_models_lamp(struct resolver *resolver, uint32_t index)
{
    const struct pose *pose = resolver->pose;
    const struct model_node *node = &pose->scene->model.nodes[index];
    struct entry_list *list = &resolver->list;
    const cJSON *entries[] = {
        entry_list_reach(list, node->lamp->name), entry_list_reach(list, node->name),
        node->in_scene ? entry_list_reach_index(list, resolver->listed_count++) : NULL};
    if (resolver->posed_count == pose->lamp_count
        || pose->lamp_nodes[resolver->posed_count] != index)
        return true;
    struct light_entry entry =
        read_entries(&pose->lamps[resolver->posed_count++], entries, COUNT_OF(entries));
    note_origin(resolver, (struct lamp_origin){index, NULL});
    return add_lamp(resolver->resolved, entry, pose, resolver->err)
           || fail_within(resolver->err, "lights: the light of node #%u", index);
}

static bool add_new_lamp(struct resolver *resolver, const cJSON *entry)
{
    if (name_is_index(entry->string))
        return named_fail((struct named){"light", .count = resolver->listed_count}, entry->string,
                          resolver->err);
    struct lamp base = unset_lamp();
    note_origin(resolver, (struct lamp_origin){NO_INDEX, entry->string});
    return add_lamp(resolver->resolved, read_entries(&base, &entry, 1), resolver->pose,
                    resolver->err)
           || fail_within(resolver->err, "lights.%.160s", entry->string);
}

bool view_lamps_resolve_with(struct view_lamps *resolved, struct lamp_origin *origins,
                             const struct view *view, const struct pose *pose, struct error *err)
{
    *resolved = (struct view_lamps){0};
    const struct model *model = &pose->scene->model;
    struct resolver resolver = {resolved, pose, .err = err, .origins = origins};
    struct entry_list *list = &resolver.list;
    bool ok = entry_list_create(list, view->document, "lights", err)
              && allocate(resolved->lamps, (size_t)pose->lamp_count + list->count, err);
    for (uint32_t i = 0; ok && model->lamp_count && i < model->node_count; i++)
        ok = !model->nodes[i].lamp || add_models_lamp(&resolver, i);
    for (uint32_t i = 0; ok && i < list->count; i++)
        ok = list->items[i].reached || add_new_lamp(&resolver, list->items[i].json);
    free(list->items);
    if (!ok) {
        free(resolved->lamps);
        *resolved = (struct view_lamps){0};
    }
    return ok;
}

bool view_lamps_resolve(struct view_lamps *resolved, const struct view *view,
                        const struct pose *pose, struct error *err)
{
    return view_lamps_resolve_with(resolved, NULL, view, pose, err);
}
