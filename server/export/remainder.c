// The remaining view: with it, the exported file gives the picture that the view gave.
#include <stdio.h>
#include <string.h>

#include "export/exporter.h"
#include "scene/importers.h"

// What the file holds, or what is written anew in its terms. Any other field is carried over.
static const char *const APPLIED[] = {"scene",  "product",   "stage",   "camera",
                                      "lights", "variant",   "options", "materials",
                                      "nodes",  "animation", "decals",  "hotspots"};

static const char *const PATH[] = {"extras", "pathcast", "view"};

static bool is_applied(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(APPLIED); i++)
        if (strcmp(key, APPLIED[i]) == 0)
            return true;
    return false;
}

void remainder_begin(struct exporter *exporter)
{
    struct glb *glb = &exporter->glb;
    exporter->remainder = glb->root;
    for (size_t i = 0; i < COUNT_OF(PATH); i++)
        exporter->remainder = glb_object(glb, exporter->remainder, PATH[i]);
    // A product file of the export's name would lay its default options over the chosen ones.
    glb_put(glb, exporter->remainder, "product", cJSON_CreateFalse());
    const cJSON *field;
    cJSON_ArrayForEach(field, exporter->view->document) if (!is_applied(field->string))
        glb_put(glb, exporter->remainder, field->string, cJSON_Duplicate(field, true));
}

static void hotspot_write(struct exporter *exporter, const char *name, struct hotspot posed)
{
    struct glb *glb = &exporter->glb;
    cJSON *json = glb_object(glb, glb_object(glb, exporter->remainder, "hotspots"), name);
    glb_put_doubles(glb, json, "position", posed.position, 3);
    if (dot3(posed.normal, posed.normal) > 0)
        glb_put_doubles(glb, json, "normal", posed.normal, 3);
    if (posed.node != NO_INDEX) {
        char node[16];
        snprintf(node, sizeof node, "#%u", exporter->nodes[posed.node].index);
        glb_put_text(glb, json, "node", node);
    }
}

void hotspots_write(struct exporter *exporter)
{
    struct glb *glb = &exporter->glb;
    struct view_hotspots hotspots;
    if (!glb_try(glb, view_hotspots_resolve(&hotspots, exporter->view, exporter->model, glb->err)))
        return;
    for (uint32_t i = 0; i < hotspots.count; i++) {
        struct hotspot at_rest = hotspots.items[i].at_rest;
        if (at_rest.node == NO_INDEX || exporter->pose.nodes[at_rest.node].shown)
            hotspot_write(exporter, hotspots.items[i].name,
                          hotspot_posed(at_rest, &exporter->pose));
    }
}

cJSON *export_read_view(const char *path, struct error *err)
{
    cJSON *document = gltf_read_json(path, err), *owner = document;
    if (!document)
        return NULL;
    for (size_t i = 0; i + 1 < COUNT_OF(PATH); i++)
        owner = cJSON_GetObjectItemCaseSensitive(owner, PATH[i]);
    cJSON *view = cJSON_DetachItemFromObjectCaseSensitive(owner, PATH[COUNT_OF(PATH) - 1]);
    cJSON_Delete(document);
    if (!view)
        error_set(err, ERROR_INVALID, "%s holds no view: `pathcast export` did not write it", path);
    return view;
}
