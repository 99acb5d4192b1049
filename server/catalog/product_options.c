// Choosing among a product's options.
#include "catalog/product_options.h"

#include <stdio.h>
#include <string.h>

// A search visits this many partial selections at most.
enum { COMBINATION_LIMIT = 100000, SEARCH_LIMIT = 100 * COMBINATION_LIMIT };

static bool lists(const cJSON *names, const char *wanted)
{
    NAMES_EACH (name, names)
        if (wanted && strcmp(name->valuestring, wanted) == 0)
            return true;
    return false;
}

const cJSON *options_broken_rule(const cJSON *rules, const cJSON *selection)
{
    JSON_EACH (rule, rules) {
        const cJSON *names = json_first(json_member(rule, "exclude"));
        while (names && lists(names, json_text(selection, names->string)))
            names = names->next;
        if (!names)
            return rule;
    }
    return NULL;
}

static bool fail_on_rule(const cJSON *rule, const cJSON *selection, struct error *err)
{
    char text[sizeof err->message] = "";
    const cJSON *first = json_first(json_member(rule, "exclude"));
    for (const cJSON *names = first; names; names = names->next) {
        size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s%.60s \"%.60s\"%s",
                 names == first         ? ""
                 : names == first->next ? " with "
                                        : " and ",
                 names->string, json_text(selection, names->string),
                 names == first ? " is not offered" : "");
    }
    const char *reason = json_text(rule, "reason");
    return fail(err, "%s%s%s", text, reason ? ": " : "", reason ? reason : "");
}

static bool check_asked(const cJSON *groups, const cJSON *asked, struct error *err)
{
    JSON_EACH (item, asked) {
        const cJSON *choices = json_member(json_member(groups, item->string), "choices");
        if (!choices)
            return json_fail_unknown(groups, "group", item->string, err);
        if (!json_member(choices, item->valuestring))
            return json_fail_unknown(choices, "choice", item->valuestring, err)
                   || fail_within(err, "%.160s", item->string);
    }
    return true;
}

static bool sets_variant(const cJSON *choice, const char *variant)
{
    const char *own = json_text(json_member(choice, "view"), "variant");
    return own && strcmp(own, variant) == 0;
}

static const char *unasked_choice(const cJSON *group, const char *variant)
{
    const cJSON *choices = json_member(group, "choices");
    const char *fallback = json_text(group, "default");
    if (variant && !sets_variant(json_member(choices, fallback), variant))
        JSON_EACH (choice, choices)
            if (sets_variant(choice, variant))
                return choice->string;
    return fallback;
}

cJSON *options_select(const cJSON *groups, const cJSON *rules, const cJSON *asked,
                      const char *variant, struct error *err)
{
    cJSON *selection = cJSON_CreateObject();
    bool ok = selection ? check_asked(groups, asked, err) : json_fail_for_memory(err);
    JSON_EACH (group, groups) {
        const char *name = json_text(asked, group->string);
        ok = ok
             && json_put(selection, group->string,
                         cJSON_CreateString(name ? name : unasked_choice(group, variant)), err);
    }
    const cJSON *rule = ok ? options_broken_rule(rules, selection) : NULL;
    return json_kept_if(ok && (!rule || fail_on_rule(rule, selection, err)), selection);
}

static bool dress(cJSON *parent, const cJSON *names, const cJSON *material, struct error *err)
{
    cJSON *materials = json_object_at(parent, "materials", err);
    NAMES_EACH (name, names)
        if (!layer_apply(json_object_at(materials, name->valuestring, err), material,
                         view_field_member(&view_root, "materials"), err))
            return false;
    return true;
}

bool options_apply_choice(cJSON *view, const cJSON *group, const cJSON *choice, struct error *err)
{
    const cJSON *material = json_member(choice, "material");
    const cJSON *names = json_member(group, "materials"), *nodes = json_member(group, "nodes");
    bool ok = !material || nodes || dress(view, names, material, err);
    NAMES_EACH (node, nodes)
        ok =
            ok
            && (!material
                || dress(json_object_at(json_object_at(view, "nodes", err), node->valuestring, err),
                         names, material, err));
    return ok && layer_apply(view, json_member(choice, "view"), &view_root, err);
}

// ---- Other selections ----

static bool offer_neighbour(cJSON *patches, const cJSON *rules, const cJSON *selection,
                            const char *group, const cJSON *choice, struct error *err)
{
    cJSON *other = cJSON_Duplicate(selection, true);
    bool ok = json_put(other, group, cJSON_CreateString(choice->string), err);
    if (ok && !options_broken_rule(rules, other))
        ok = json_put(
            json_object_at(json_put(patches, NULL, cJSON_CreateObject(), err), "options", err),
            group, cJSON_CreateString(choice->string), err);
    cJSON_Delete(other);
    return ok;
}

// Step 1 is the next choice, 2 the one before, 3 the next but one, and so on. NULL past the last.
static const cJSON *choice_around(const cJSON *choices, const char *current, int step)
{
    int count = cJSON_GetArraySize(choices), place = 0;
    for (const cJSON *choice = choices->child; strcmp(choice->string, current) != 0;
         choice = choice->next)
        place++;
    place += step % 2 ? (step + 1) / 2 : count - step / 2;
    return step < count ? cJSON_GetArrayItem(choices, place % count) : NULL;
}

cJSON *options_neighbours(const cJSON *groups, const cJSON *rules, const cJSON *selection,
                          size_t limit, struct error *err)
{
    cJSON *patches = cJSON_CreateArray();
    bool ok = true;
    for (int step = 1, found = 1; found; step++) {
        found = 0;
        JSON_EACH (group, groups) {
            const cJSON *choice = choice_around(json_member(group, "choices"),
                                                json_text(selection, group->string), step);
            if (!ok || !choice || (size_t)cJSON_GetArraySize(patches) == limit)
                continue;
            found++;
            ok = offer_neighbour(patches, rules, selection, group->string, choice, err);
        }
    }
    return json_kept_if(ok, patches);
}

struct search {
    const cJSON *rules, *fixed;
    cJSON *selection, *found; // without `found`, it only counts
    int found_count, steps;
    struct error *err;
};

static bool search_from(const cJSON *group, struct search *search)
{
    if (++search->steps > SEARCH_LIMIT || search->found_count > COMBINATION_LIMIT)
        return false;
    if (options_broken_rule(search->rules, search->selection))
        return true;
    if (!group) {
        search->found_count++;
        return !search->found || json_put_copy(search->found, NULL, search->selection, search->err);
    }
    const char *fixed = json_text(search->fixed, group->string);
    JSON_EACH (choice, json_member(group, "choices"))
        if ((!fixed || strcmp(fixed, choice->string) == 0)
            && !(json_put(search->selection, group->string, cJSON_CreateString(choice->string),
                          search->err)
                 && search_from(group->next, search)))
            return false;
    cJSON_DeleteItemFromObjectCaseSensitive(search->selection, group->string);
    return true;
}

cJSON *options_combinations(const cJSON *groups, const cJSON *rules, const cJSON *fixed,
                            struct error *err)
{
    const cJSON *rule = options_broken_rule(rules, fixed);
    if (!check_asked(groups, fixed, err) || (rule && !fail_on_rule(rule, fixed, err))) {
        error_add_context(err, "options");
        return NULL;
    }
    struct search search = {rules, fixed, cJSON_CreateObject(), .err = err};
    bool ok =
        search.selection ? search_from(json_first(groups), &search) : json_fail_for_memory(err);
    if (search.steps > SEARCH_LIMIT || search.found_count > COMBINATION_LIMIT)
        ok = fail_as(err, ERROR_LIMIT,
                     "there are more than %d combinations; fix some groups in the view's `options`",
                     COMBINATION_LIMIT);
    search.found_count = search.steps = 0;
    ok = ok && ((search.found = cJSON_CreateArray()) || json_fail_for_memory(err))
         && search_from(json_first(groups), &search);
    cJSON_Delete(search.selection);
    return json_kept_if(ok, search.found);
}
