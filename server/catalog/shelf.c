#include "catalog/shelf.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "scene/importers.h"

// The most that an error offers for an ambiguous name.
enum { CHOICE_LIMIT = 6 };

static int compare_stems(const void *a, const void *b)
{
    return strcmp(((const struct asset *)a)->stem, ((const struct asset *)b)->stem);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct asset *)a)->name, ((const struct asset *)b)->name);
}

static void asset_free(void *object)
{
    for (struct asset *asset = object, *next; asset; asset = next) {
        next = asset->next;
        free(asset->stem);
        free(asset->path);
        free(asset);
    }
}

// Copies the strings too. NULL when out of memory.
static struct asset *asset_copy(struct asset model)
{
    struct asset *asset = malloc(sizeof *asset);
    if (!asset)
        return NULL;
    *asset = model;
    asset->stem = strdup(model.stem);
    asset->path = model.path ? strdup(model.path) : NULL;
    if (asset->stem && (asset->path || !model.path))
        return asset;
    asset_free(asset);
    return NULL;
}

static bool same_file(const struct asset *a, const struct asset *b)
{
    return a->device == b->device && a->inode == b->inode;
}

static struct asset *first_with_stem(const struct shelf *shelf, const char *stem)
{
    struct asset **found =
        tfind(&(struct asset){.stem = (char *)stem}, &shelf->by_stem, compare_stems);
    return found ? *found : NULL;
}

static bool make_room(struct shelf *shelf)
{
    if (shelf->stem_count < shelf->capacity)
        return true;
    size_t capacity = 2 * shelf->capacity + 8;
    struct asset **firsts = reallocarray(shelf->firsts, capacity, sizeof(struct asset *));
    if (!firsts)
        return false;
    shelf->firsts = firsts;
    shelf->capacity = capacity;
    return true;
}

static bool fail_for_memory(struct error *err)
{
    return fail_as(err, ERROR_INTERNAL, "out of memory for the catalog");
}

static bool add(struct shelf *shelf, struct asset model, struct error *err)
{
    struct asset *asset = asset_copy(model), **first;
    if (!asset || !make_room(shelf) || !(first = tsearch(asset, &shelf->by_stem, compare_stems))) {
        asset_free(asset);
        return fail_for_memory(err);
    }
    shelf->asset_count++;
    if (*first == asset) {
        shelf->firsts[shelf->stem_count++] = asset;
    } else {
        asset->next = (*first)->next;
        (*first)->next = asset;
    }
    return true;
}

bool shelf_add_file(struct shelf *shelf, const char *stem, const char *path,
                    const struct stat *status, struct error *err)
{
    return add(shelf,
               (struct asset){(char *)stem, (char *)path, status->st_dev, .inode = status->st_ino},
               err);
}

bool shelf_add_built_in(struct shelf *shelf, const char *name, struct error *err)
{
    return first_with_stem(shelf, name) || add(shelf, (struct asset){.stem = (char *)name}, err);
}

// Whether the path's first `length` bytes end in the name, from the start of a folder or file.
static bool ends_in(const char *path, size_t length, const char *name)
{
    size_t wanted = strlen(name);
    return wanted <= length && strncmp(path + length - wanted, name, wanted) == 0
           && (wanted == length || path[length - wanted - 1] == '/');
}

// Lengthens an end of the path, by whole names, until the other path does not have it.
static const char *telling_end(const char *path, const char *end, const char *other)
{
    while (end > path && ends_in(other, strlen(other), end))
        for (end--; end > path && end[-1] != '/';)
            end--;
    return end;
}

// ---- Naming the files that share a stem ----

struct namesake {
    struct asset *asset;
    size_t place; // in the order of adding
};

static int compare_places(const void *a, const void *b)
{
    return ((const struct namesake *)a)->place < ((const struct namesake *)b)->place ? -1 : 1;
}

static int compare_files(const void *a, const void *b)
{
    const struct asset *x = ((const struct namesake *)a)->asset;
    const struct asset *y = ((const struct namesake *)b)->asset;
    if (same_file(x, y))
        return compare_places(a, b);
    return (x->device != y->device ? x->device < y->device : x->inode < y->inode) ? -1 : 1;
}

// From the end, so that the paths that end most alike become neighbours.
static int compare_ends(const void *a, const void *b)
{
    const char *x = ((const struct namesake *)a)->asset->path;
    const char *y = ((const struct namesake *)b)->asset->path;
    size_t i = strlen(x), j = strlen(y);
    for (; i > 0 && j > 0 && x[i - 1] == y[j - 1]; j--)
        i--;
    // The start of a path bounds a name as a slash does.
    int difference = (i ? (uint8_t)x[i - 1] : '/') - (j ? (uint8_t)y[j - 1] : '/');
    return difference ? difference : (int)i - (int)j;
}

// Each different file once. Returns their count.
static size_t list_namesakes(struct namesake *group, struct asset *first)
{
    size_t count = 0, kept = 0;
    for (struct asset *asset = first; asset; asset = asset->next, count++)
        group[count] = (struct namesake){asset, count ? SIZE_MAX - 1 - count : 0};
    qsort(group, count, sizeof *group, compare_files);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || !same_file(group[kept - 1].asset, group[i].asset))
            group[kept++] = group[i];
    return kept;
}

static void name_by_paths(struct namesake *group, size_t count)
{
    qsort(group, count, sizeof *group, compare_ends);
    for (size_t i = 0; i < count; i++) {
        struct asset *asset = group[i].asset;
        asset->name = basename(asset->path);
        if (i > 0)
            asset->name = telling_end(asset->path, asset->name, group[i - 1].asset->path);
        if (i + 1 < count)
            asset->name = telling_end(asset->path, asset->name, group[i + 1].asset->path);
    }
}

// The one that has a better claim to the stem than all the others, or NULL.
static struct namesake *find_owner(struct namesake *group, size_t count, const struct asset *first)
{
    bool all_foreign = true;
    for (size_t i = 0; i < count; i++)
        all_foreign &= model_is_foreign(group[i].asset->path);
    struct namesake *owner = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *path = group[i].asset->path;
        if (all_foreign ? strcmp(basename(path), basename(first->path)) != 0
                        : model_is_foreign(path))
            continue;
        if (owner)
            return NULL;
        owner = &group[i];
    }
    return owner;
}

// Fills `group` in the order of listing, and returns its size.
static size_t name_namesakes(struct namesake *group, struct asset *first)
{
    size_t count = list_namesakes(group, first);
    if (count > 1)
        name_by_paths(group, count);
    struct namesake *owner = count > 1 ? find_owner(group, count, first) : group;
    for (size_t i = 0; i < count; i++)
        group[i].place = &group[i] == owner ? 0 : group[i].place + 1;
    if (owner)
        owner->asset->name = owner->asset->stem;
    qsort(group, count, sizeof *group, compare_places);
    return count;
}

static bool list_name(struct shelf *shelf, struct asset *asset, struct error *err)
{
    if (shelf->answers_to_paths && shelf_listed(shelf, asset->name))
        asset->name = asset->path;
    const struct asset **listed = tsearch(asset, &shelf->by_name, compare_names);
    if (!listed)
        return fail_for_memory(err);
    return *listed == asset
           || fail(err, "two files would be named \"%s\": %s and %s", asset->name, (*listed)->path,
                   asset->path);
}

bool shelf_name(struct shelf *shelf, struct error *err)
{
    struct namesake *group = NULL;
    bool ok = allocate(shelf->listed, shelf->asset_count + 1, err)
              && allocate(group, shelf->asset_count, err);
    for (size_t i = 0, listed = 0; ok && i < shelf->stem_count; i++) {
        size_t count = name_namesakes(group, shelf->firsts[i]);
        for (size_t j = 0; ok && j < count; j++) {
            ok = list_name(shelf, group[j].asset, err);
            shelf->listed[listed++] = group[j].asset;
        }
    }
    free(group);
    return ok;
}

// ---- Finding ----

static void cut_extension(char stem[NAME_MAX + 1], const char *name)
{
    const char *dot = strrchr(name, '.');
    snprintf(stem, NAME_MAX + 1, "%.*s", dot ? (int)(dot - name) : NAME_MAX, name);
}

struct choices {
    size_t count;
    struct asset *assets[CHOICE_LIMIT + 1];
};

static void gather(struct choices *choices, const struct shelf *shelf, const char *stem,
                   const char *name)
{
    struct asset *asset = first_with_stem(shelf, stem);
    if (asset && !shelf->answers_to_paths && !asset->next)
        return;
    for (; asset && choices->count <= CHOICE_LIMIT; asset = asset->next) {
        const char *path = asset->path;
        bool answers = ends_in(path, strlen(path), name)
                       || ends_in(path, (size_t)(strrchr(path, '.') - path), name);
        for (size_t i = 0; i < choices->count; i++)
            answers &= !same_file(choices->assets[i], asset);
        if (answers && asset->name)
            choices->assets[choices->count++] = asset;
    }
}

static void report_choices(const struct choices *choices, const char *kind, const char *name,
                           struct error *err)
{
    char list[sizeof err->message] = "";
    for (size_t i = 0; i < choices->count && i < CHOICE_LIMIT; i++) {
        const char *joint = i == 0 ? "" : i + 1 == choices->count ? " or " : ", ";
        snprintf(strchr(list, 0), sizeof list - strlen(list), "%s\"%s\"", joint,
                 choices->assets[i]->name);
    }
    error_set(err, ERROR_INVALID, "more than one %s is named \"%.160s\"; say which, as %s%s", kind,
              name, list, choices->count > CHOICE_LIMIT ? " or another" : "");
}

struct asset *shelf_listed(const struct shelf *shelf, const char *name)
{
    struct asset **listed = tfind(&(struct asset){.name = name}, &shelf->by_name, compare_names);
    return listed ? *listed : NULL;
}

struct asset *shelf_twin(const struct shelf *shelf, const struct asset *other)
{
    for (struct asset *asset = first_with_stem(shelf, other->stem); asset; asset = asset->next)
        if (asset->name
            && (asset->path && other->path ? strcmp(asset->path, other->path) == 0
                                           : asset->path == other->path))
            return asset;
    return NULL;
}

struct asset *shelf_find(const struct shelf *shelf, const char *kind, const char *name,
                         struct error *err)
{
    struct asset *listed = shelf_listed(shelf, name);
    if (listed)
        return listed;
    char stem[NAME_MAX + 1];
    cut_extension(stem, basename(name));
    struct choices choices = {0};
    gather(&choices, shelf, basename(name), name);
    gather(&choices, shelf, stem, name);
    if (choices.count == 0)
        err->code = ERROR_NOT_FOUND;
    if (choices.count > 1)
        report_choices(&choices, kind, name, err);
    return choices.count == 1 ? choices.assets[0] : NULL;
}

void shelf_destroy(struct shelf *shelf)
{
    tdestroy(shelf->by_name, memory_keep);
    tdestroy(shelf->by_stem, asset_free);
    free(shelf->firsts);
    free(shelf->listed);
    *shelf = (struct shelf){0};
}
