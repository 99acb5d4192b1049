#include "catalog/product_paths.h"

#include <stdio.h>
#include <string.h>

#include "base/nearest.h"

// Where a path has got to in the table of fields.
struct step {
    const struct field *field;
    bool is_entry; // past the name, if the field is a map
};

static bool wants_name(struct step step)
{
    return !step.is_entry && (step.field->type == FIELD_MAP || step.field->type == FIELD_NAMES);
}

static bool advance(struct step *step, const char *key, struct error *err)
{
    if (wants_name(*step)) {
        step->is_entry = true;
        return *key || fail(err, "a name cannot be empty");
    }
    if (!step->field->members)
        return fail(err, "nothing lies under \"%s\"", step->field->key);
    const struct field *parent = step->field;
    *step = (struct step){.field = view_field_member(parent, key)};
    if (step->field)
        return true;
    struct nearest nearest = {.wanted = key};
    for (const struct field *member = parent->members; member->key; member++)
        nearest_offer(&nearest, member->key);
    return fail_unknown(err, ERROR_INVALID, "key", &nearest);
}

// A name ends at the first dot that one of its entry's keys follows. Cuts the text there, and
// returns what follows, or NULL.
static char *cut_key(char *text, struct step step)
{
    char *dot = strchr(text, '.');
    for (; dot && wants_name(step); dot = strchr(dot + 1, '.')) {
        char key[64];
        snprintf(key, sizeof key, "%.*s", (int)strcspn(dot + 1, "."), dot + 1);
        if (step.field->members && view_field_member(step.field, key))
            break;
    }
    if (dot)
        *dot = 0;
    return dot ? dot + 1 : NULL;
}

static bool add_key(cJSON *path, struct step *step, const char *key, struct error *err)
{
    return advance(step, key, err) && json_put(path, NULL, cJSON_CreateString(key), err);
}

static bool end_at_image(cJSON *path, struct step step, struct error *err)
{
    JSON_EACH (key, path)
        if (strcmp(key->valuestring, "*") == 0)
            return fail(err, "must name one place, without \"*\"");
    if (strcmp(step.field->key, "image") == 0)
        return true;
    return !wants_name(step) && step.field->members && view_field_member(step.field, "image")
               ? add_key(path, &step, "image", err)
               : fail(err, "must lead to a decal's image or a texture");
}

cJSON *path_parse(const cJSON *given, bool to_image, struct error *err)
{
    cJSON *path = cJSON_CreateArray();
    struct step step = {.field = &view_root};
    char text[VIEW_NAME_LIMIT_BYTES + 1];
    snprintf(text, sizeof text, "%s", cJSON_IsString(given) ? given->valuestring : "");
    bool ok = true;
    for (char *key = cJSON_IsString(given) ? text : NULL, *rest; ok && key; key = rest) {
        rest = cut_key(key, step);
        ok = add_key(path, &step, key, err);
    }
    JSON_EACH (key, given)
        ok = ok && add_key(path, &step, key->valuestring, err);
    return json_kept_if(ok && (!to_image || end_at_image(path, step, err)), path);
}

bool path_has_image(const cJSON *path, const cJSON *view)
{
    for (const cJSON *key = path->child; key && !cJSON_IsString(view); key = key->next)
        view = json_member(view, key->valuestring);
    return cJSON_IsString(view);
}

// ---- Confinement ----

enum { DEPTH_LIMIT = 8 }; // a texture of a node's material is six deep

struct place {
    const char *keys[DEPTH_LIMIT];
    int depth;
};

enum reach { REACH_NONE, REACH_INSIDE, REACH_WHOLE };

// As with rights, leave to edit nodes is not leave to edit their materials.
static enum reach reach_of(const cJSON *path, const struct place *place)
{
    const cJSON *key = path->child;
    int depth = 0;
    for (; key && depth < place->depth; key = key->next, depth++)
        if (strcmp(key->valuestring, place->keys[depth]) != 0 && strcmp(key->valuestring, "*") != 0)
            return REACH_NONE;
    if (key || depth > 2 || strcmp(place->keys[0], "nodes") != 0)
        return key ? REACH_INSIDE : REACH_WHOLE;
    if (place->depth <= 2)
        return REACH_INSIDE;
    return strcmp(place->keys[2], "materials") == 0 ? REACH_NONE : REACH_WHOLE;
}

static enum reach best_reach(const cJSON *paths, const struct place *place)
{
    enum reach best = REACH_NONE;
    JSON_EACH (path, paths) {
        enum reach reach = reach_of(path, place);
        best = reach > best ? reach : best;
    }
    return best;
}

// Without `removals`, the error has its cause already.
static bool refuse(const struct place *place, cJSON *removals, struct error *err)
{
    struct trail trails[DEPTH_LIMIT];
    for (int i = 0; i < place->depth; i++)
        trails[i] = (struct trail){i ? &trails[i - 1] : NULL, place->keys[i], 0};
    if (!removals)
        return trail_fail(&trails[place->depth - 1], err);
    for (int i = 0; i < place->depth - 1; i++)
        if (!(removals = json_object_at(removals, place->keys[i], err)))
            return false;
    return json_put(removals, place->keys[place->depth - 1], cJSON_CreateNull(), err);
}

// A texture given by name sets its `image`.
static bool confine(const cJSON *paths, const cJSON *object, struct place place, cJSON *removals,
                    struct error *err)
{
    place.depth++;
    JSON_EACH (item, object) {
        place.keys[place.depth - 1] = item->string;
        enum reach reach = best_reach(paths, &place);
        if (reach == REACH_INSIDE && cJSON_IsString(item)) {
            struct place image = place;
            image.keys[image.depth++] = "image";
            reach = best_reach(paths, &image);
        }
        if (reach == REACH_WHOLE)
            continue;
        if (reach == REACH_INSIDE && cJSON_IsObject(item)
                ? !confine(paths, item, place, removals, err)
                : !refuse(&place, removals, err))
            return false;
    }
    return true;
}

bool paths_confine(const cJSON *paths, const cJSON *view, const struct error *refusal,
                   struct error *err)
{
    *err = *refusal;
    return confine(paths, view, (struct place){0}, NULL, err);
}

bool paths_list_outside(cJSON *removals, const cJSON *paths, const cJSON *view, struct error *err)
{
    return confine(paths, view, (struct place){0}, removals, err);
}

// False if they have nothing in common.
static bool overlap(struct place *place, const cJSON *first, const cJSON *second)
{
    *place = (struct place){0};
    for (const cJSON *a = first->child, *b = second->child; a || b;
         a = a ? a->next : NULL, b = b ? b->next : NULL)
        place->keys[place->depth++] =
            (a && (!b || strcmp(a->valuestring, "*") != 0) ? a : b)->valuestring;
    return place->depth > 0 && reach_of(first, place) != REACH_NONE
           && reach_of(second, place) != REACH_NONE;
}

cJSON *paths_intersect(const cJSON *first, const cJSON *second, struct error *err)
{
    cJSON *paths = cJSON_CreateArray();
    bool ok = paths || json_fail_for_memory(err);
    struct place place;
    JSON_EACH (a, first)
        JSON_EACH (b, second)
            ok = ok
                 && (!overlap(&place, a, b)
                     || json_put(paths, NULL, cJSON_CreateStringArray(place.keys, place.depth),
                                 err));
    return json_kept_if(ok, paths);
}
