// Runs a model's parser in the sandbox.
#include <string.h>

#include "scene/importers.h"
#include "scene/model_flat.h"
#include "scene/model_folder.h"

// Twice what model_check_memory lets a model decode to, and more for the parsers' own trees.
#define MEMORY_BYTES                                                                               \
    {                                                                                              \
        1536.0 * (1 << 20), 512, 24.0 * (1 << 30)                                                  \
    }
#define PROCESSOR_S                                                                                \
    {                                                                                              \
        60, 2.0 / (1 << 20), 1800                                                                  \
    }

static bool parse_model(void *model, struct bytes path, struct error *err)
{
    return model_parse(model, (const char *)path.data, sandbox_callers_desk(), err);
}

static void walk_model(struct flat *flat, void *model)
{
    model_walk(flat, model);
}

static bool check_model(const void *model, struct error *err)
{
    return model_check(model, err);
}

const struct sandbox_job model_job = {parse_model, sizeof(struct model), walk_model,
                                      check_model, MEMORY_BYTES,         PROCESSOR_S};

static bool parse_json(void *json, struct bytes path, struct error *err)
{
    *(cJSON **)json = gltf_parse_json((const char *)path.data, sandbox_callers_desk(), err);
    return *(cJSON **)json != NULL;
}

static void walk_json(struct flat *flat, void *json)
{
    flat_bytes(flat, json, sizeof(cJSON *));
    flat_json(flat, json);
}

static bool check_json(const void *json, struct error *err)
{
    return *(cJSON *const *)json || fail(err, "it is empty");
}

static const struct sandbox_job json_job = {parse_json, sizeof(cJSON *), walk_json,
                                            check_json, MEMORY_BYTES,    PROCESSOR_S};

// A parser's own errors name the file, but those about the parser do not.
static bool read_confined(void *result, const struct sandbox_job *job, const char *path,
                          struct sources *sources, struct error *err)
{
    struct model_folder folder = {.model = path, .sources = sources};
    bool ok = sandbox_run(result, job, (struct bytes){(uint8_t *)path, strlen(path)},
                          model_folder_desk(&folder), err);
    model_folder_destroy(&folder);
    return ok || (!strstr(err->message, path) && fail_within(err, "%s", path));
}

bool model_read_noting(struct model *model, const char *path, struct sources *sources,
                       struct error *err)
{
    return read_confined(model, &model_job, path, sources, err);
}

bool model_read(struct model *model, const char *path, struct error *err)
{
    return model_read_noting(model, path, NULL, err);
}

cJSON *gltf_read_json(const char *path, struct error *err)
{
    cJSON *json;
    read_confined((void *)&json, &json_job, path, NULL, err);
    return json;
}
