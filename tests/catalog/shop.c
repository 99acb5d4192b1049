#include "catalog/shop.h"

#include <stdio.h>
#include <string.h>

void shop_write(const char *path, const char *quoted)
{
    char *text = strdup(quoted);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    sandbox_write(path, text);
    free(text);
}

void shop_write_model(const char *path)
{
    shop_write(
        path,
        "{'asset':{'version':'2.0'}, 'scenes':[{'nodes':[0,1,2]}],"
        " 'extensionsUsed':['KHR_materials_variants'],"
        " 'extensions':{'KHR_materials_variants':{'variants':[{'name':'Casual'},{'name':'Smart'}]}}"
        ","
        " 'nodes':[{'name':'seat','mesh':0},{'name':'back','mesh':0},{'name':'legs','mesh':1}],"
        " 'materials':[{'name':'cloth'},{'name':'Wood.001'},{'name':'tweed'}],"
        " 'meshes':[{'primitives':[{'attributes':{'POSITION':0},'material':0,'extensions':"
        "    {'KHR_materials_variants':{'mappings':[{'material':2,'variants':[1]}]}}}]},"
        "  {'primitives':[{'attributes':{'POSITION':0},'material':1}]}],"
        " 'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3',"
        "   'min':[0,0,0],'max':[2,2,0]}],"
        " 'bufferViews':[{'buffer':0,'byteLength':36}],"
        " 'buffers':[{'byteLength':36,'uri':'data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAEAAAAAA'}]}");
}

// No test here decodes an image.
struct catalog *shop_open(const char *product)
{
    shop_write_model("shop/sofa.gltf");
    shop_write_model("shop/stool.gltf");
    shop_write("shop/sofa.json", product);
    sandbox_write("shop/maps/pile.png", "");
    sandbox_write("shop/maps/linen.jpg", "");
    shop_write("shop/fabrics.library.json",
               "{'materials':{"
               "  'navy':{'from':'velvet','label':'Navy','baseColor':'#101c40','data':{'sku':'N'}},"
               "  'velvet':{'label':'Velvet','roughness':0.7,"
               "            'normalTexture':{'image':'pile','size':0.05}},"
               "  'moss':{'from':'velvet','normalTexture':{'size':0.1},'swatch':'#24381C'},"
               "  'oat':{'baseColorTexture':{'image':'maps/linen.jpg','size':0.2}}},"
               " 'options':{'upholstery':{'label':'Fabric','default':'navy',"
               "                          'choices':['oat','navy','moss']}}}");
    struct error err;
    struct catalog *catalog = catalog_create_with(
        (const char *[]){"shop"}, 1, (struct catalog_options){.data_folder = "data"}, &err);
    expect_ok(catalog, &err);
    return catalog;
}

bool visitor_patch(struct visitor *visitor, const char *quoted)
{
    cJSON *patch = quoted ? quoted_json("%s", quoted) : NULL;
    struct offer_terms terms = {visitor->catalog, {300, 200}, RIGHTS_ALL, .is_visitor = true};
    struct offer next;
    bool ok = offer_patch(&next, &visitor->offer, patch, terms, &visitor->change, &visitor->err);
    cJSON_Delete(patch);
    if (ok) {
        offer_destroy(&visitor->offer);
        visitor->offer = next;
    }
    return ok;
}

void visitor_leave(struct visitor *visitor)
{
    offer_destroy(&visitor->offer);
    catalog_destroy(visitor->catalog);
}

void expect_json(const cJSON *json, const char *pointer, const char *quoted)
{
    const cJSON *found = json;
    char key[64];
    for (int used, at = 0; sscanf(pointer + at, "/%63[^/]%n", key, &used) == 1; at += used)
        found = cJSON_IsArray(found) ? cJSON_GetArrayItem(found, (int)strtol(key, NULL, 10))
                                     : cJSON_GetObjectItemCaseSensitive(found, key);
    cJSON *wanted = quoted ? quoted_json("%s", quoted) : NULL;
    if (wanted ? !cJSON_Compare(found, wanted, true) : found != NULL)
        assert_string_equal(found ? cJSON_PrintUnformatted(found) : "absent", quoted ? quoted : "");
    cJSON_Delete(wanted);
}
