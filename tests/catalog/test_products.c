// Product files and libraries: their faults, and how clients see them.
#include "catalog/shop.h"

#include <string.h>

#include "catalog/product_file.h"

#define CHOICE(json) "{'options':{'a':{'choices':{'b':" json "}}}}"
#define FABRIC(keys) "'options':{'a':{'from':'fabrics/upholstery','materials':'cloth'" keys "}}"

static struct bytes text_of(const char *quoted, char text[1024])
{
    size_t size = strlen(quoted);
    for (size_t i = 0; i < size; i++)
        text[i] = quoted[i] == '\'' ? '"' : quoted[i];
    return (struct bytes){(uint8_t *)text, size};
}

// The message must begin with the key.
static void expect_fault(const struct document_format *format, const char *name,
                         struct catalog *catalog, const char *const fault[2])
{
    char text[1024];
    struct error err;
    void *parsed = format->parse(text_of(fault[0], text), &err);
    bool ok = parsed
              && format->check(
                  &(struct candidate){format == &product_format ? ASSET_PRODUCT : ASSET_LIBRARY,
                                      name, .contents = parsed},
                  catalog, &err);
    if (parsed)
        format->destroy(parsed);
    struct bytes wanted = text_of(fault[1], text);
    if (ok || strncmp(err.message, text, wanted.size) != 0)
        assert_string_equal(ok ? fault[0] : err.message, fault[1]);
}

TEST(a_fault_in_a_product_names_its_key)
{
    static const char *const faults[][2] = {
        {"[]", "must be an object"},
        {"{'titel':'a'}", "unknown key 'titel'; the nearest is 'title'"},
        {"{'camera':{}}", "unknown key 'camera'; a view"},
        {"{'title':'a','title':'b'}", "duplicate key 'title'"},
        {"{'title':null}", "title: must be a string"},
        {"{'view':{'floor':{'colour':1}}}", "view.floor: unknown key 'colour'"},
        {"{'view':{'flor':{}}}", "view: unknown key 'flor'"},
        {"{'view':[]}", "view: must be an object"},
        {"{'view':{'scene':'stool'}}", "view: cannot set 'scene'"},
        {"{'view':{'variant':'Smrt'}}", "view: unknown variant 'Smrt'; the nearest is 'Smart'"},
        {"{'view':{'environment':{'map':'studo'}}}", "view: unknown environment 'studo'"},
        {"{'view':{'decals':{'a':{'node':'set'}}}}", "view.decals.a.node: unknown node 'set'"},
        {"{'options':[]}", "options: must be an object"},
        {"{'options':{'a':{}}}", "options.a: needs 'choices' or 'from'"},
        {"{'options':{'a':{'choices':{}}}}", "options.a.choices: cannot be empty"},
        {"{'options':{'a':{'choices':'b'}}}",
         "options.a.choices: must be choices by name, or a list"},
        {"{'options':{'a':{'choices':['x/b','y/b']}}}",
         "options.a.choices: two choices are called"},
        {"{'options':{'a':{'choices':['fabrics/oat']}}}", "options.a: needs 'materials'"},
        {"{'options':{'a':{'choices':{'b':{}},'nodes':'seat'}}}",
         "options.a: is aimed at materials"},
        {"{'options':{'a':{'choices':['fabrics/oak'],'materials':'cloth'}}}",
         "options.a.choices.oak.material: the library 'fabrics': unknown material 'oak'"},
        {"{'options':{'a':{'from':'fabric/upholstery'}}}",
         "options.a.from: unknown library 'fabric'"},
        {"{'options':{'a':{'from':'fabrics/upholstery','materials':['cloth','Wood']}}}",
         "options.a.materials: unknown material 'Wood'"},
        {"{" FABRIC(",'nodes':'sat'") "}", "options.a.nodes: unknown node 'sat'"},
        {"{" FABRIC(",'only':['nave']") "}", "options.a.only: unknown choice 'nave'"},
        {"{" FABRIC(",'only':['oat'],'default':'navy'") "}", "options.a.default: unknown choice"},
        {"{" FABRIC(",'choices':{'nave':{'data':1}}") "}",
         "options.a.choices: unknown choice 'nave'"},
        {CHOICE("{'variant':'Smart'}"), "options.a.choices.b: unknown key 'variant'; a view"},
        {CHOICE("{'swatch':'navy'}"), "options.a.choices.b.swatch: must be '#rrggbb'"},
        {CHOICE("{'swatch':{'material':'x/y'}}"),
         "options.a.choices.b.swatch.material: unknown lib"},
        {CHOICE("{'material':{'roughness':2}}"),
         "options.a.choices.b.material.roughness: 2 is out"},
        {CHOICE("{'view':{'options':{'c':'d'}}}"),
         "options.a.choices.b.view: cannot set 'options'"},
        {CHOICE("{'view':{'nodes':{'leg':{'visible':false}}}}"),
         "options.a.choices.b.view.nodes: unknown node 'leg'; the nearest is 'legs'"},
        {CHOICE("{'view':{'materials':{'cloth':{'normalTexture':'pil'}}}}"),
         "options.a.choices.b.view.materials.cloth.normalTexture: unknown image 'pil'"},
        {"{'rules':[{}]}", "rules[0]: needs 'exclude'"},
        {"{'rules':[{'exclude':{'a':'b'}}]}", "rules[0].exclude: unknown group 'a'"},
        {"{" FABRIC("") ",'rules':[{'exclude':{'a':'oat'}},{'exclude':{'a':['oat','mos']}}]}",
         "rules[1].exclude.a: unknown choice 'mos'; the nearest is 'moss'"},
        {"{" FABRIC("") ",'rules':[{'exclude':{'a':'navy'}}]}",
         "rules: the defaults are excluded: a 'navy'"},
        {"{'cameras':{'a':{'lable':''}}}",
         "cameras.a: unknown key 'lable'; the nearest is 'label'"},
        {"{'cameras':{'a':{'fov':0}}}", "cameras.a.fov: 0 is outside"},
        {"{'cameras':{'a':{'name':'Cam'}}}", "cameras.a: unknown camera 'Cam'"},
        {"{'cameras':{'a':{'polar':'80deg'}}}", "cameras.a.polar: must be a number from 0 to 180"},
        {"{'cameras':{'a':{'polar':8,'position':[1,1,1]}}}",
         "cameras.a: 'azimuth' and 'polar' cannot"},
        {"{'cameras':{'a':{'position':[1,1,0]}}}",
         "cameras.a: camera.position is at camera.target"},
        {"{'cameraLimits':{'polar':[90,20]}}", "cameraLimits.polar: 90 is greater than 20"},
        {"{'cameraLimits':{'polar':[0,200]}}", "cameraLimits.polar: must lie within 0 to 180"},
        {"{'cameraLimits':{'fov':30}}", "cameraLimits.fov: must be two numbers"},
        {"{'cameraLimits':{'distance':[0,0]}}",
         "cameraLimits.distance: the greatest must be above"},
        {"{'cameraLimits':{'target':{'min':[0,1,0],'max':[0,0,0]}}}",
         "cameraLimits.target: 1 in 'min'"},
        {"{'hotspots':{'a':{'label':'b'}}}", "hotspots.a: needs 'position' or 'node'"},
        {"{'hotspots':{'a':{'position':[0,0]}}}", "hotspots.a.position: must be [x, y, z]"},
        {"{'hotspots':{'a':{'node':'leg'}}}", "hotspots.a.node: unknown node 'leg'"},
        {"{'editable':'camera'}", "editable: must be a list"},
        {"{'editable':['camera','option']}", "editable[1]: unknown key 'option'"},
        {"{'editable':['camera.fov.x']}", "editable[0]: nothing lies under 'fov'"},
        {"{'editable':['materials.cloth.colour']}", "editable[0]: unknown material 'cloth.colour'"},
        {"{'editable':['options.legs']}", "editable[0]: unknown group 'legs'"},
        {"{'personalise':{'a':{'path':'materials.cloth'}}}", "personalise.a.path: must lead to"},
        {"{'personalise':{'a':{'path':'decals.*'}}}", "personalise.a.path: must name one place"},
        {"{'personalise':{'a':{'path':'decals.b'}}}",
         "personalise.a.path: needs view.decals.b.position"},
    };
    struct catalog *catalog = shop_open("{}");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        expect_fault(&product_format, "sofa", catalog, faults[i]);
    catalog_destroy(catalog);
}

TEST(a_fault_in_a_library_names_its_key_or_the_product_that_it_would_break)
{
    static const char *const faults[][2] = {
        {"{'material':{}}", "unknown key 'material'; the nearest is 'materials'"},
        {"{'materials':{'a/b':{}}}", "materials: the name 'a/b' cannot have a slash"},
        {"{'materials':{'a':{'baseColour':'#000000'}}}", "materials.a: unknown key 'baseColour'"},
        {"{'materials':{'a':{'normalTexture':{'size':'5cm'}}}}",
         "materials.a.normalTexture.size: "},
        {"{'materials':{'a':{'normalTexture':{'image':'pil'}}}}",
         "materials.a.normalTexture.image: unknown image 'pil'"},
        {"{'materials':{'a':{'from':'c'},'b':{}}}", "materials.a.from: unknown material of this"},
        {"{'materials':{'a':{'from':'b'},'b':{'from':'a'}}}", "materials.a.from: leads back"},
        {"{'options':{'a':{}}}", "options.a: needs 'choices'"},
        {"{'options':{'a':{'choices':['b']}}}",
         "options.a.choices.b.material: the library 'fabrics'"},
        {"{'options':{'a':{'choices':{'b':{}},'default':'c'}}}",
         "options.a.default: unknown choice"},
        {"{'materials':{'navy':{}},'options':{'upholstery':{'choices':['navy']}}}",
         "it would break the product 'sofa': options.a.only: unknown choice 'oat'"},
    };
    struct catalog *catalog = shop_open("{" FABRIC(",'only':['oat']") "}");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        expect_fault(&library_format, "fabrics", catalog, faults[i]);
    catalog_destroy(catalog);
}

TEST(a_first_version_is_checked_when_it_is_used)
{
    struct visitor visitor = {.catalog = shop_open(CHOICE("{'view':{'variant':'Smrt'}}"))};
    const char *message = "the product file of \"sofa\": options.a.choices.b.view: unknown variant";
    expect_refusal(&visitor, "{}", ERROR_INTERNAL, message);
    expect_error(product_describe(visitor.catalog, "sofa", NULL, &visitor.err), &visitor.err,
                 message);
    visitor_leave(&visitor);
}

static cJSON *described(const char *product, const char *scene)
{
    struct catalog *catalog = shop_open(product);
    struct error err;
    cJSON *json = product_describe(catalog, scene, NULL, &err);
    expect_ok(json, &err);
    catalog_destroy(catalog);
    return json;
}

TEST(a_scene_without_a_file_has_an_empty_product)
{
    cJSON *json = described("{}", "stool");
    expect_json(json, "",
                "{'title':'stool','description':'','options':[],'rules':[],'cameras':[],"
                " 'cameraLimits':{},'hotspots':[],'listed':null,'personalise':[],'editable':null}");
    cJSON_Delete(json);
}

TEST(clients_get_labels_swatches_and_data_but_no_patches)
{
    cJSON *json = described(
        "{'title':'Sofa','options':{"
        "  'a':{'from':'fabrics/upholstery','materials':'cloth','only':['moss','navy'],"
        "       'choices':{'navy':{'data':{'price':9}}}},"
        "  "
        "'b':{'label':'B','choices':{'c':{'view':{'materials':{'#1':{'baseColor':[1,0.2158605,0]}}}"
        "},"
        "       'd':{'swatch':{'url':'/d.png'},'data':'D'},'e':{'view':{'variant':'Smart'}}}}},"
        " 'rules':[{'exclude':{'a':'moss','b':['d','e']}}],"
        " 'cameras':{'f':{'label':'F','fov':20}},'cameraLimits':{'fov':[10,30]},"
        " 'hotspots':{'g':{'text':'G','position':[1,2,3]}},'editable':['camera'],"
        " 'personalise':{'h':{'path':'materials.Wood.001.baseColorTexture'}}}",
        "sofa");
    expect_json(json, "/options/0",
                "{'name':'a','label':'Fabric','default':'navy','choices':["
                " {'name':'moss','label':'moss','swatch':{'color':'#24381c'},'data':{}},"
                " {'name':'navy','label':'Navy','data':{'sku':'N','price':9},'swatch':{'url':"
                "  'v1/still.jpg?view=%7B%22materials%22%3A%7B%22sample%22%3A%7B%22from%22%3A"
                "%22fabrics%2Fnavy%22%7D%7D%2C%22scene%22%3A%22_swatch%22%7D&size=128x128'}}]}");
    expect_json(json, "/options/1",
                "{'name':'b','label':'B','default':'c','choices':["
                " {'name':'c','label':'c','swatch':{'color':'#ff8000'},'data':{}},"
                " {'name':'d','label':'d','swatch':{'url':'/d.png'},'data':'D'},"
                " {'name':'e','label':'e','swatch':null,'variant':'Smart','data':{}}]}");
    expect_json(json, "/rules", "[{'exclude':{'a':['moss'],'b':['d','e']},'reason':''}]");
    expect_json(json, "/cameras", "[{'name':'f','label':'F','camera':{'fov':20}}]");
    expect_json(json, "/cameraLimits", "{'fov':[10,30]}");
    expect_json(json, "/hotspots", "[{'name':'g','label':'g','text':'G','position':[1,2,3]}]");
    expect_json(json, "/editable",
                "['camera','scene','hotspots','materials.Wood.001.baseColorTexture.image']");
    expect_json(json, "/personalise/0/path", "['materials','Wood.001','baseColorTexture','image']");
    cJSON_Delete(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_fault_in_a_product_names_its_key),
        sandboxed_test(a_fault_in_a_library_names_its_key_or_the_product_that_it_would_break),
        sandboxed_test(a_first_version_is_checked_when_it_is_used),
        sandboxed_test(a_scene_without_a_file_has_an_empty_product),
        sandboxed_test(clients_get_labels_swatches_and_data_but_no_patches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
