// A product file's groups, written out in full.
#include <search.h>
#include <string.h>

#include "base/memory.h"
#include "catalog/product_options.h"

static bool spell_out_material(cJSON *parent, struct error *err)
{
    const cJSON *name = json_member(parent, "material");
    if (!cJSON_IsString(name))
        return true;
    cJSON *entry = cJSON_CreateObject();
    entry = json_kept_if(json_put_copy(entry, "from", name, err), entry);
    return json_put(parent, "material", entry, err);
}

// A group may have thousands of choices, and cJSON finds a member by walking them all.
struct choices {
    cJSON *object;
    void *by_name;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const cJSON *)a)->string, ((const cJSON *)b)->string);
}

// Passes on the choice, which may be NULL.
static cJSON *index_choice(struct choices *choices, cJSON *choice, struct error *err)
{
    return choice
                   && (tsearch(choice, &choices->by_name, compare_names)
                       || json_fail_for_memory(err))
               ? choice
               : NULL;
}

// A choice that the group has keeps the keys that `given` lacks.
static bool add_choice(struct choices *choices, const cJSON *given, bool amends, struct error *err)
{
    const char *name = given->string ? given->string : library_local_name(given->valuestring);
    cJSON **known = tfind(&(cJSON){.string = (char *)name}, &choices->by_name, compare_names);
    if (known && !amends)
        return fail(err, "two choices are called \"%.80s\"", name);
    if (amends && !known && given->string && !json_member(given, "material")
        && !json_member(given, "view"))
        return json_fail_unknown(choices->object, "choice", name, err);
    cJSON *choice =
        known ? *known
              : index_choice(choices, json_append(choices->object, name, cJSON_CreateObject(), err),
                             err);
    bool ok = choice && (given->string || json_put_copy(choice, "material", given, err));
    JSON_EACH (item, given)
        ok = ok
             && (strcmp(item->string, "data") == 0 ? json_put_merged : json_put_copy)(
                 choice, item->string, item, err);
    return ok && spell_out_material(choice, err)
           && spell_out_material(json_member(choice, "swatch"), err);
}

static bool amend(cJSON *group, const cJSON *given, const struct trail *trail, struct error *err)
{
    struct choices choices = {.object = json_object_at(group, "choices", err)};
    bool ok = choices.object, amends = json_first(choices.object) != NULL;
    JSON_EACH (item, given)
        ok = ok
             && (strcmp(item->string, "choices") == 0
                 || json_put_copy(group, item->string, item, err));
    JSON_EACH (choice, choices.object)
        ok = ok && index_choice(&choices, choice, err);
    JSON_EACH (choice, json_member(given, "choices"))
        ok = ok
             && (add_choice(&choices, choice, amends, err)
                 || trail_fail(TRAIL(trail, "choices"), err));
    tdestroy(choices.by_name, memory_keep);
    return ok;
}

static bool start_from_library(cJSON *group, const char *name, const struct libraries *libraries,
                               struct error *err)
{
    cJSON *shared = library_group(libraries, name, err);
    bool ok = shared && amend(group, shared, NULL, err);
    cJSON_Delete(shared);
    return ok;
}

static bool keep_only(cJSON *group, const cJSON *only, struct error *err)
{
    const cJSON *choices = json_member(group, "choices");
    cJSON *kept = cJSON_CreateObject();
    bool ok = true;
    JSON_EACH (name, only) {
        const cJSON *choice = json_member(choices, name->valuestring);
        ok = ok
             && (choice ? json_put_copy(kept, choice->string, choice, err)
                        : json_fail_unknown(choices, "choice", name->valuestring, err));
    }
    kept = json_kept_if(ok, kept);
    return ok && json_put(group, "choices", kept, err);
}

// A library's default gives way where `only` leaves it out.
static bool settle_default(cJSON *group, const cJSON *given, struct error *err)
{
    const cJSON *choices = json_member(group, "choices");
    const char *name = json_text(group, "default");
    if (json_member(choices, name))
        return true;
    if (json_member(given, "default"))
        return json_fail_unknown(choices, "choice", name, err);
    return json_put(group, "default", cJSON_CreateString(choices->child->string), err);
}

cJSON *options_expand_group(const cJSON *given, const struct libraries *libraries,
                            const struct trail *trail, struct error *err)
{
    const char *from = json_text(given, "from");
    const cJSON *only = json_member(given, "only");
    cJSON *group = cJSON_CreateObject();
    bool ok = (from || json_member(given, "choices") || fail(err, "needs \"choices\" or \"from\"")
               || trail_fail(trail, err))
              && (!from || start_from_library(group, from, libraries, err)
                  || trail_fail(TRAIL(trail, "from"), err))
              && amend(group, given, trail, err)
              && (!only || keep_only(group, only, err) || trail_fail(TRAIL(trail, "only"), err))
              && (settle_default(group, given, err) || trail_fail(TRAIL(trail, "default"), err));
    return json_kept_if(ok, group);
}

static bool check_aim(const cJSON *group, struct error *err)
{
    const cJSON *dressing = NULL;
    JSON_EACH (choice, json_member(group, "choices"))
        dressing = !dressing && json_member(choice, "material") ? choice : dressing;
    if (dressing && !json_member(group, "materials"))
        return fail(err, "needs \"materials\", the model's that \"%.80s\" replaces",
                    dressing->string);
    return dressing || (!json_member(group, "materials") && !json_member(group, "nodes"))
           || fail(err, "is aimed at materials, but none of its choices has a \"material\"");
}

static bool check_rule(const cJSON *rule, const cJSON *groups, const struct trail *trail,
                       struct error *err)
{
    JSON_EACH (names, json_member(rule, "exclude")) {
        const cJSON *choices = json_member(json_member(groups, names->string), "choices");
        if (!choices)
            return json_fail_unknown(groups, "group", names->string, err) || trail_fail(trail, err);
        NAMES_EACH (name, names)
            if (!json_member(choices, name->valuestring))
                return json_fail_unknown(choices, "choice", name->valuestring, err)
                       || trail_fail(TRAIL(trail, names->string), err);
    }
    return true;
}

static bool check_rules(const cJSON *rules, const cJSON *groups, struct error *err)
{
    struct trail place = {.up = TRAIL(NULL, "rules")};
    JSON_EACH (rule, rules) {
        if (!check_rule(rule, groups, TRAIL(&place, "exclude"), err))
            return false;
        place.index++;
    }
    cJSON *defaults = options_select(groups, rules, NULL, NULL, err);
    bool ok = defaults || fail_within(err, "rules: the defaults are excluded");
    cJSON_Delete(defaults);
    return ok;
}

cJSON *options_expand(const cJSON *product, const struct libraries *libraries, struct error *err)
{
    cJSON *groups = cJSON_CreateObject();
    bool ok = groups || json_fail_for_memory(err);
    for (const cJSON *given = json_first(json_member(product, "options")); ok && given;
         given = given->next) {
        const struct trail *trail = TRAIL(TRAIL(NULL, "options"), given->string);
        cJSON *group = options_expand_group(given, libraries, trail, err);
        ok = group && json_put(groups, given->string, group, err)
             && (check_aim(group, err) || trail_fail(trail, err));
    }
    return json_kept_if(ok && check_rules(json_member(product, "rules"), groups, err), groups);
}
