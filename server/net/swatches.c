#include "net/swatches.h"

#include <stdio.h>

#include "base/json.h"
#include "base/memory_stream.h"
#include "catalog/product.h"
#include "catalog/product_swatch.h"

static cJSON *rendered_url(const cJSON *choice)
{
    cJSON *url = json_member(json_member(choice, "swatch"), "url");
    return url && strncmp(url->valuestring, SWATCH_URL, strlen(SWATCH_URL)) == 0 ? url : NULL;
}

static bool attribute(cJSON *url, const char *scene)
{
    char *text = NULL;
    size_t size;
    FILE *out = memory_stream_open(&text, &size);
    if (!out)
        return false;
    fprintf(out, "%s&of=", url->valuestring);
    swatch_print_escaped(out, scene);
    bool ok = !ferror(out);
    ok = fclose(out) == 0 && ok && text && cJSON_SetValuestring(url, text);
    free(text);
    return ok;
}

bool swatches_attribute(cJSON *product, const char *scene, struct error *err)
{
    JSON_EACH (group, json_member(product, "options"))
        JSON_EACH (choice, json_member(group, "choices"))
            if (rendered_url(choice) && !attribute(rendered_url(choice), scene))
                return json_fail_for_memory(err);
    return true;
}

// It takes the URL apart.
static bool has_view(cJSON *url, const char *view)
{
    char *text = url->valuestring + strlen(SWATCH_URL);
    *strchrnul(text, '&') = 0;
    MHD_http_unescape(text);
    return strcmp(text, view) == 0;
}

bool swatches_check(struct call *call, const char *scene, const char *view)
{
    cJSON *product = product_describe(call->desk->catalog, scene, &call->grant, &call->err);
    if (!product)
        return false;
    bool is_found = false;
    JSON_EACH (group, json_member(product, "options"))
        JSON_EACH (choice, json_member(group, "choices"))
            is_found =
                is_found || (view && rendered_url(choice) && has_view(rendered_url(choice), view));
    cJSON_Delete(product);
    return is_found
           || access_refuse(&call->grant, &call->err, "see a swatch that is not of \"%.200s\"",
                            scene);
}
