#include "cli/series.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "catalog/product_json.h"
#include "view/point.h"

static bool find_sweep(struct series *series, struct error *err)
{
    cJSON *product = product_describe(series->terms.catalog, offer_scene(&series->base), NULL, err);
    const cJSON *least = json_first(json_member(json_member(product, "cameraLimits"), "azimuth"));
    bool is_limited = least && least->next->valuedouble - least->valuedouble < 360;
    series->sweep_deg[0] = is_limited ? least->valuedouble : NAN;
    series->sweep_deg[1] = is_limited ? least->next->valuedouble : NAN;
    bool ok = product != NULL;
    cJSON_Delete(product);
    return ok;
}

static bool list_selections(struct series *series, const cJSON *fixed, struct error *err)
{
    if (!series->has_all_options) {
        series->selections = cJSON_CreateArray();
        return json_put_copy(series->selections, NULL, offer_options(&series->base), err);
    }
    if (!offer_options(&series->base)->child)
        return fail(err, "--all-options: \"%s\" has no product file with options",
                    offer_scene(&series->base));
    series->selections = offer_combinations(&series->base, fixed, err);
    return series->selections != NULL;
}

// A choice that the view fixes may exclude another group's default, so the view opens without it.
bool series_open(struct series *series, const cJSON *view, struct offer_terms terms,
                 struct error *err)
{
    series->terms = terms;
    cJSON *opening = cJSON_Duplicate(view, true);
    if (series->has_all_options)
        cJSON_DeleteItemFromObjectCaseSensitive(opening, "options");
    struct view_change change;
    bool ok = (opening || fail_as(err, ERROR_INTERNAL, "out of memory for the view"))
              && offer_patch(&series->base, NULL, opening, terms, &change, err)
              && list_selections(series, json_member(view, "options"), err)
              && (!series->frame_count || find_sweep(series, err));
    for (const char **path = change.clamped; ok && *path; path++)
        log_warning("view.overruled", "the product overrules the view's %s", *path);
    cJSON_Delete(opening);
    return ok;
}

void series_close(struct series *series)
{
    offer_destroy(&series->base);
    cJSON_Delete(series->selections);
    series->selections = NULL;
}

bool series_choose(struct offer *chosen, const struct series *series, const cJSON *selection,
                   struct error *err)
{
    *chosen = (struct offer){0};
    cJSON *patch = cJSON_CreateObject();
    struct view_change change;
    bool ok = json_put_copy(patch, "options", series->has_all_options ? selection : NULL, err)
              && offer_patch(chosen, &series->base, patch, series->terms, &change, err);
    cJSON_Delete(patch);
    return ok;
}

static void turn(double point[3], const double pivot[3], double angle_deg)
{
    double x = point[0] - pivot[0], z = point[2] - pivot[2];
    double c = cos(angle_deg * RADIANS), s = sin(angle_deg * RADIANS);
    point[0] = pivot[0] + c * x + s * z;
    point[2] = pivot[2] + c * z - s * x;
}

static double angle_of_frame(const struct series *series, const struct view_camera *camera,
                             uint32_t frame)
{
    if (isnan(series->sweep_deg[0]))
        return 360.0 * frame / series->frame_count;
    double start =
        atan2(camera->position[0] - camera->target[0], camera->position[2] - camera->target[2])
        / RADIANS;
    double share = series->frame_count > 1 ? frame / (series->frame_count - 1.0) : 0.5;
    return series->sweep_deg[0] + share * (series->sweep_deg[1] - series->sweep_deg[0]) - start;
}

// The environment goes round with the camera, so that the model seems to turn under still light.
bool series_turn(struct offer *turned, const struct series *series, const struct offer *chosen,
                 struct view_camera camera, uint32_t frame, struct error *err)
{
    *turned = (struct offer){0};
    double angle_deg = angle_of_frame(series, &camera, frame);
    turn(camera.position, camera.target, angle_deg);
    turn(camera.up, (double[3]){0}, angle_deg);
    double rotation_deg = remainder(chosen->shown.environment.rotation_deg + angle_deg, 360);
    cJSON *patch = cJSON_CreateObject(), *moved = json_object_at(patch, "camera", err);
    struct view_change change;
    bool ok = json_put(moved, "position", cJSON_CreateDoubleArray(camera.position, 3), err)
              && json_put(moved, "target", cJSON_CreateDoubleArray(camera.target, 3), err)
              && json_put(moved, "up", cJSON_CreateDoubleArray(camera.up, 3), err)
              && json_put(moved, "height", cJSON_CreateNumber(camera.height), err)
              && json_put(json_object_at(patch, "environment", err), "rotation",
                          cJSON_CreateNumber(rotation_deg), err)
              && offer_patch(turned, chosen, patch, series->terms, &change, err);
    cJSON_Delete(patch);
    return ok;
}

// ---- Names ----

// A choice's name may hold anything, and must neither leave the folder nor upset Windows.
static void print_choice(FILE *out, const char *name)
{
    for (const char *c = name; *c; c++)
        fputc((unsigned char)*c < ' ' || strchr("/\\:*?\"<>|", *c) || (*c == '.' && c == name) ? '_'
                                                                                               : *c,
              out);
}

static void print_frame(FILE *out, const struct series *series, uint32_t frame)
{
    fprintf(out, "%0*u", series->frame_count > 1000 ? 4 : 3, frame);
}

static bool has_place(const char *pattern, const char *name)
{
    char place[VIEW_NAME_LIMIT_BYTES + 3];
    snprintf(place, sizeof place, "{%s}", name);
    return strstr(pattern, place) != NULL;
}

static void print_unplaced(FILE *out, const struct series *series, const cJSON *selection,
                           uint32_t frame)
{
    JSON_EACH (choice, series->has_all_options ? selection : NULL)
        if (!has_place(series->pattern, choice->string)) {
            fputc('-', out);
            print_choice(out, choice->valuestring);
        }
    if (series->frame_count && !has_place(series->pattern, "frame")) {
        fputc('-', out);
        print_frame(out, series, frame);
    }
}

static bool print_path(FILE *out, const struct series *series, const cJSON *selection,
                       uint32_t frame, struct error *err)
{
    const char *extension = strrchr(series->pattern, '.');
    for (const char *c = series->pattern; *c; c++) {
        if (c == extension)
            print_unplaced(out, series, selection, frame);
        const char *end = *c == '{' ? strchr(c, '}') : NULL;
        char name[VIEW_NAME_LIMIT_BYTES + 1];
        snprintf(name, sizeof name, "%.*s", end ? (int)(end - c) - 1 : 0, c + 1);
        if (!end)
            fputc(*c, out);
        else if (series->frame_count && strcmp(name, "frame") == 0)
            print_frame(out, series, frame);
        else if (json_member(selection, name))
            print_choice(out, json_text(selection, name));
        else
            return json_fail_unknown(selection, "group", name, err) || fail_within(err, "--output");
        c = end ? end : c;
    }
    return true;
}

bool series_path(char path[PATH_MAX], const struct series *series, const cJSON *selection,
                 uint32_t frame, struct error *err)
{
    FILE *out = fmemopen(path, PATH_MAX, "w");
    if (!out)
        return fail_as(err, ERROR_INTERNAL, "out of memory for a file's name");
    bool ok = print_path(out, series, selection, frame, err);
    bool fits = fflush(out) == 0 && ftell(out) < PATH_MAX - 1;
    fclose(out);
    return ok && (fits || fail_as(err, ERROR_LIMIT, "--output: the path is too long"));
}
