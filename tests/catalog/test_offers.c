// What a product makes of the views that visitors ask for.
#include "catalog/shop.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define OPTIONS                                                                                    \
    "'options':{"                                                                                  \
    " 'fabric':{'from':'fabrics/upholstery','materials':['cloth','tweed']},"                       \
    " 'legs':{'materials':'Wood.001','choices':{'oak':{'material':{'baseColor':'#c09060'}},"       \
    "   'gold':{'material':{'from':'plain','metallic':1}},"                                        \
    "   'none':{'view':{'nodes':{'legs':{'visible':false}},'background':null}}}},"                 \
    " 'cut':{'choices':{'casual':{'view':{'variant':'Casual'}},"                                   \
    "                   'smart':{'view':{'variant':'Smart'}}}}},"                                  \
    "'rules':[{'exclude':{'fabric':['oat','moss'],'legs':'gold'},'reason':'Only with navy.'},"     \
    "         {'exclude':{'cut':'smart','legs':'none'}}]"

#define NAVY                                                                                       \
    "{'from':'plain','baseColor':'#101c40','roughness':0.7,"                                       \
    " 'normalTexture':{'image':'pile','size':0.05}}"

static struct visitor arrive(const char *product)
{
    struct visitor visitor = {.catalog = shop_open(product)};
    expect_patch(&visitor, "{}");
    return visitor;
}

static void expect_clamped(const struct visitor *visitor, const char *wanted)
{
    char paths[128] = "";
    for (const char *const *path = visitor->change.clamped; *path; path++)
        snprintf(paths + strlen(paths), sizeof paths - strlen(paths), "%s;", *path);
    assert_string_equal(paths, wanted);
}

TEST(the_defaults_are_shown_and_are_not_the_callers)
{
    struct visitor visitor = arrive("{'view':{'background':'#eeeeee'}," OPTIONS "}");
    expect_document(&visitor.offer.asked, "{}");
    expect_json(offer_options(&visitor.offer), "", "{'fabric':'navy','legs':'oak','cut':'casual'}");
    expect_shown(&visitor, "",
                 "{'scene':'sofa','background':'#eeeeee','variant':'Casual','materials':"
                 "{'cloth':" NAVY ",'tweed':" NAVY ",'Wood.001':{'baseColor':'#c09060'}}}");
    expect_patch(&visitor, "{'scene':'sofa','options':{'fabric':'navy'},'background':'#eeeeee'}");
    assert_int_equal(visitor.change.effect, VIEW_UNCHANGED);
    expect_patch(&visitor, "{'display':{'exposure':1}}");
    assert_int_equal(visitor.change.effect, VIEW_REDISPLAYED);
    visitor_leave(&visitor);
}

TEST(nothing_of_a_choice_outlasts_it)
{
    struct visitor visitor = arrive("{'view':{'background':'#eeeeee'}," OPTIONS "}");
    cJSON *first = cJSON_Duplicate(visitor.offer.shown.document, true);
    expect_patch(&visitor, "{'options':{'fabric':'oat','legs':'none'}}");
    assert_int_equal(visitor.change.effect, VIEW_RESTARTED);
    expect_shown(&visitor, "/materials/cloth",
                 "{'from':'plain','baseColorTexture':{'image':'maps/linen.jpg','size':0.2}}");
    expect_shown(&visitor, "/materials/Wood.001", NULL);
    expect_shown(&visitor, "/background", NULL);
    expect_shown(&visitor, "/nodes", "{'legs':{'visible':false}}");
    expect_patch(&visitor, "{'options':null}");
    assert_true(cJSON_Compare(visitor.offer.shown.document, first, true));
    cJSON_Delete(first);
    visitor_leave(&visitor);
}

TEST(the_caller_overrides_a_choice_field_by_field)
{
    struct visitor visitor = arrive("{" OPTIONS "}");
    expect_patch(&visitor, "{'materials':{'cloth':{'roughness':0.1,'normalTexture':'linen'}}}");
    expect_shown(&visitor, "/materials/cloth",
                 "{'from':'plain','baseColor':'#101c40','roughness':0.1,"
                 " 'normalTexture':{'image':'linen','size':0.05}}");
    expect_patch(&visitor,
                 "{'options':{'fabric':'moss'},'materials':{'cloth':{'normalTexture':null}}}");
    expect_shown(&visitor, "/materials/cloth",
                 "{'from':'plain','roughness':0.1,'normalTexture':{'image':'pile','size':0.1}}");
    expect_patch(&visitor,
                 "{'materials':{'Wood.001':{'from':'fabrics/oat','baseColorTexture':false}}}");
    expect_shown(&visitor, "/materials/Wood.001", "{'from':'plain','baseColorTexture':false}");
    expect_refusal(&visitor, "{'materials':{'cloth':{'from':'fabrics/nave'}}}", ERROR_NOT_FOUND,
                   "materials.cloth.from: the library \"fabrics\": unknown material \"nave\"; "
                   "the nearest is \"navy\"");
    expect_refusal(&visitor, "{'materials':{'cloth':{'from':'navy'}}}", ERROR_INVALID, "a slash");
    visitor_leave(&visitor);
}

TEST(a_group_may_dress_one_node_alone)
{
    struct visitor visitor = arrive(
        "{'options':{'seat':{'materials':'cloth','nodes':'seat','choices':['fabrics/navy']}}}");
    expect_shown(&visitor, "",
                 "{'scene':'sofa','nodes':{'seat':{'materials':{'cloth':" NAVY "}}}}");
    visitor_leave(&visitor);
}

TEST(a_rule_names_both_choices_however_they_were_reached)
{
    struct visitor visitor = arrive("{" OPTIONS "}");
    expect_patch(&visitor, "{'options':{'legs':'gold'}}");
    expect_refusal(&visitor, "{'options':{'fabric':'moss'}}", ERROR_INVALID,
                   "options: fabric \"moss\" is not offered with legs \"gold\": Only with navy.");
    expect_patch(&visitor, "{'options':{'fabric':'moss','legs':'none'}}");
    expect_refusal(&visitor, "{'variant':'Smart'}", ERROR_INVALID, "cut \"smart\" is not offered");
    expect_refusal(&visitor, "{'options':{'leg':'oak'}}", ERROR_NOT_FOUND, "nearest is \"legs\"");
    expect_refusal(&visitor, "{'options':{'legs':'Oak'}}", ERROR_NOT_FOUND,
                   "options: legs: unknown choice \"Oak\"; the nearest is \"oak\"");
    expect_refusal(&visitor, "{'options':{'legs':1}}", ERROR_INVALID,
                   "options.legs: must be a string");
    expect_refusal(&visitor, "{'scene':'stool'}", ERROR_NOT_FOUND, "unknown group \"fabric\"");
    visitor_leave(&visitor);
}

TEST(a_variant_selects_its_choice_but_yields_to_one_that_is_asked_for)
{
    struct visitor visitor = arrive("{" OPTIONS "}");
    expect_patch(&visitor, "{'variant':'Smart'}");
    expect_json(offer_options(&visitor.offer), "/cut", "'smart'");
    expect_clamped(&visitor, "");
    expect_patch(&visitor, "{'variant':'Smart','options':{'cut':'casual'}}");
    expect_shown(&visitor, "/variant", "'Casual'");
    expect_clamped(&visitor, "variant;");
    visitor_leave(&visitor);
}

TEST(a_variant_that_no_choice_sets_yields_to_the_default_choice)
{
    struct visitor visitor = arrive(
        "{'options':{'cut':{'choices':{'casual':{'view':{'variant':'Casual'}},'free':{}}}}}");
    expect_refusal(&visitor, "{'variant':'Smrat'}", ERROR_NOT_FOUND, "unknown variant");
    expect_patch(&visitor, "{'variant':'Smart'}");
    expect_json(offer_options(&visitor.offer), "/cut", "'casual'");
    expect_shown(&visitor, "/variant", "'Casual'");
    expect_clamped(&visitor, "variant;");
    expect_patch(&visitor, "{'options':{'cut':'free'}}");
    expect_shown(&visitor, "/variant", "'Smart'");
    visitor_leave(&visitor);
}

TEST(other_selections_keep_to_the_rules)
{
    struct visitor visitor = arrive("{" OPTIONS "}");
    struct error err;
    cJSON *all = offer_combinations(&visitor.offer, NULL, &err);
    assert_int_equal(cJSON_GetArraySize(all), 18 - 4 - 3);
    cJSON *fixed = quoted_json("{'legs':'gold'}");
    cJSON *some = offer_combinations(&visitor.offer, fixed, &err);
    expect_json(some, "",
                "[{'fabric':'navy','legs':'gold','cut':'casual'},"
                " {'fabric':'navy','legs':'gold','cut':'smart'}]");
    expect_patch(&visitor, "{'options':{'fabric':'oat'}}");
    cJSON *near = offer_neighbours(&visitor.offer, 9),
          *nearest = offer_neighbours(&visitor.offer, 1);
    expect_json(near, "",
                "[{'options':{'fabric':'navy'}},{'options':{'cut':'smart'}},"
                " {'options':{'fabric':'moss'}},{'options':{'legs':'none'}}]");
    expect_json(nearest, "", "[{'options':{'fabric':'navy'}}]");
    cJSON *const results[] = {all, fixed, some, near, nearest};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        cJSON_Delete(results[i]);
    visitor_leave(&visitor);
}

// ---- What is editable ----

TEST(a_visitor_sets_only_what_is_editable)
{
    struct visitor visitor = arrive(
        "{" OPTIONS ",'editable':['camera.name','options.fabric','materials.Wood.001.baseColor',"
        "  'materials.*.roughness','nodes',['lights','key','color']],"
        " 'cameras':{'front':{}},'personalise':{'photo':{'path':'materials.cloth.baseColorTexture'}"
        "}}");
    static const char *const allowed[] = {
        "{'camera':{'name':'front'},'options':{'fabric':'oat'},'scene':'sofa'}",
        "{'materials':{'Wood.001':{'baseColor':'#000000'},'#2':{'roughness':0}}}",
        "{'materials':{'cloth':{'baseColorTexture':'pile'}}}",
        "{'materials':{'cloth':{'baseColorTexture':{'image':'pile'}}}}",
        "{'nodes':{'legs':{'visible':false}},'hotspots':{'a':{'position':[0,0,0]}}}",
        "{'background':null,'render':{},'lights':null}",
    };
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        expect_patch(&visitor, allowed[i]);
    static const char *const refused[][2] = {
        {"{'camera':{'fov':10}}", "camera.fov: "},
        {"{'options':{'legs':'gold'}}", "options.legs: "},
        {"{'variant':'Smart'}", "variant: "},
        {"{'materials':{'#1':{'baseColor':'#000000'}}}", "materials.#1.baseColor: "},
        {"{'materials':{'Wood':{'baseColor':'#000000'}}}", "materials.Wood.baseColor: "},
        {"{'materials':{'Wood.001':{'from':'fabrics/oat'}}}", "materials.Wood.001.from: "},
        {"{'materials':{'cloth':{'baseColorTexture':false}}}", "cloth.baseColorTexture: "},
        {"{'materials':{'cloth':{'baseColorTexture':{'scale':9}}}}", "baseColorTexture.scale: "},
        {"{'materials':{'cloth':{'normalTexture':'pile'}}}", "cloth.normalTexture: "},
        {"{'nodes':{'seat':{'materials':{'cloth':{'opacity':0}}}}}", "nodes.seat.materials: "},
        {"{'lights':{'fill':{}}}", "lights.fill: "},
        {"{'decals':{'a':{'image':'pile'}}}", "decals: "},
        {"{'render':{'bounces':1000}}", "render: "},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        expect_refusal(&visitor, refused[i][0], ERROR_FORBIDDEN, refused[i][1]);
    visitor_leave(&visitor);
}

TEST(no_other_scene_or_spelling_leads_round_what_is_editable)
{
    sandbox_write("shop/sofa.stl", "");
    shop_write_model("shop/old/stool.gltf");
    shop_write("shop/old/stool.json", "{'editable':[]}");
    struct visitor visitor = arrive("{'editable':[]}");
    expect_patch(&visitor, "{'scene':'shop/stool','materials':{'cloth':{'opacity':0}}}");
    struct hash hash;
    expect_ok(catalog_hash(visitor.catalog, ASSET_MODEL, "sofa", &hash, &visitor.err),
              &visitor.err);
    char pinned[64];
    snprintf(pinned, sizeof pinned, "{'scene':'sofa@%s'}", hash.text);
    const char *const patches[] = {"{'scene':'sofa'}",
                                   "{'scene':'sofa.gltf'}",
                                   "{'scene':'shop/sofa.gltf'}",
                                   "{'scene':'old/stool'}",
                                   "{'scene':'old/stool.gltf'}",
                                   "{'scene':null}",
                                   pinned};
    for (size_t i = 0; i < COUNT_OF(patches); i++)
        expect_refusal(&visitor, patches[i], ERROR_FORBIDDEN, "materials: ");

    struct offer own;
    cJSON *view = quoted_json("{'scene':'sofa','materials':{'cloth':{'opacity':0}}}");
    struct offer_terms terms = {visitor.catalog, {1, 1}, .rights = RIGHTS_ALL};
    expect_ok(offer_patch(&own, NULL, view, terms, &visitor.change, &visitor.err), &visitor.err);
    offer_destroy(&own);
    cJSON_Delete(view);
    visitor_leave(&visitor);
}

TEST(a_scene_whose_product_is_broken_is_not_served)
{
    struct visitor visitor = {.catalog = shop_open("{'editable':[],}")};
    expect_error(visitor_patch(&visitor, "{}"), &visitor.err, "sofa.json");
    expect_patch(&visitor, "{'scene':'stool'}");
    visitor_leave(&visitor);
}

TEST(json_with_another_purpose_is_no_product_file_and_replaces_none)
{
    static const char *const others[] = {"{'id':7,'name':'Sofa','title':'Sofa','url':'/s'}", "[1]",
                                         "{'scene':'sofa','camera':{'fov':20}}"};
    static const char *const slips[] = {"{'editible':[]}", "{'camera_limits':{}}",
                                        "{'id':7,'editable':[]}"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct visitor visitor = arrive(others[i]);
        expect_shown(&visitor, "", "{'scene':'sofa'}");
        shop_write("shop/sofa.json", "{'editable':[]}");
        catalog_refresh(visitor.catalog);
        shop_write("shop/sofa.json", others[i]);
        catalog_refresh(visitor.catalog);
        expect_refusal(&visitor, "{'variant':'Smart'}", ERROR_FORBIDDEN, "variant");
        visitor_leave(&visitor);

        visitor.catalog = shop_open(slips[i]);
        expect_error(visitor_patch(&visitor, "{}"), &visitor.err, "sofa.json: unknown key");
        visitor_leave(&visitor);
    }
}

TEST(a_places_view_applies_while_a_picture_is_there)
{
    struct visitor visitor = arrive(
        "{'view':{'materials':{'cloth':{'baseColor':'#ff0000'}},"
        "         'decals':{'logo':{'position':[1,1,0],'size':0.5}}}, 'editable':[],"
        " 'personalise':{'logo':{'path':'decals.logo','view':{'materials':{'cloth':null}}}}}");
    expect_patch(&visitor, "{'decals':{'logo':{'image':'pile'}}}");
    expect_shown(
        &visitor, "",
        "{'scene':'sofa','decals':{'logo':{'image':'pile','position':[1,1,0],'size':0.5}}}");
    expect_patch(&visitor, "{'decals':{'logo':{'image':null}}}");
    expect_patch(&visitor, "{'decals':{'logo':{}}}");
    expect_shown(&visitor, "/materials/cloth/baseColor", "'#ff0000'");
    expect_shown(&visitor, "/decals/logo/image", NULL);
    visitor_leave(&visitor);
}

// ---- Cameras ----

static void expect_orbit(const struct visitor *visitor, double azimuth, double polar,
                         double distance)
{
    const struct view_camera *camera = &visitor->offer.shown.camera;
    const double wanted[] = {sin(polar * M_PI / 180) * sin(azimuth * M_PI / 180),
                             cos(polar * M_PI / 180),
                             sin(polar * M_PI / 180) * cos(azimuth * M_PI / 180)};
    for (int i = 0; i < 3; i++)
        expect_near(camera->position[i] - camera->target[i], distance * wanted[i], 1e-9);
}

TEST(a_camera_is_clamped_round_its_target)
{
    struct visitor visitor =
        arrive("{'cameraLimits':{'azimuth':[90,250],'polar':[30,90],'distance':[2,5],'fov':[20,40],"
               "                 'target':{'min':[0,0,0],'max':[2,1,0]}}}");
    expect_orbit(&visitor, 90, 75, 5);
    expect_clamped(&visitor, "camera.position;");
    expect_patch(&visitor, "{'camera':{'position':[0,0,-3],'target':[0,0,0],'fov':40}}");
    expect_clamped(&visitor, "");
    expect_shown(&visitor, "/camera", "{'position':[0,0,-3],'target':[0,0,0],'fov':40}");
    expect_patch(&visitor, "{'camera':{'position':[-0.1,-1,0.1]}}");
    expect_orbit(&visitor, 250, 90, 2);
    expect_patch(&visitor, "{'camera':{'position':[9,9,-3],'target':[9,9,0],'fov':90}}");
    expect_clamped(&visitor, "camera.position;camera.target;camera.fov;");
    expect_orbit(&visitor, 180, 90, 3);
    expect_shown(&visitor, "/camera/target", "[2,1,0]");
    expect_shown(&visitor, "/camera/fov", "40");
    expect_patch(&visitor, "{'camera':{'fov':100}}");
    assert_int_equal(visitor.change.effect, VIEW_UNCHANGED);
    expect_patch(&visitor, "{'background':'#000000'}");
    expect_clamped(&visitor, "");
    expect_patch(&visitor, "{'camera':{'projection':'orthographic','height':0.001}}");
    expect_near(visitor.offer.shown.camera.height, 4 * tan(10 * M_PI / 180), 1e-9);
    visitor_leave(&visitor);
}

static struct view_camera framed(const struct visitor *visitor, uvec2 size)
{
    struct error err;
    struct view_change change;
    struct offer resized;
    struct pose pose;
    struct view_camera camera;
    struct offer_terms terms = {visitor->catalog, size, .rights = RIGHTS_ALL};
    expect_ok(offer_patch(&resized, &visitor->offer, NULL, terms, &change, &err)
                  && pose_create(&pose, PEEK(scene, visitor->catalog, "sofa", &err), NULL, &err)
                  && view_frame_camera(&camera, &resized.shown, &pose, size, &err),
              &err);
    pose_destroy(&pose);
    offer_destroy(&resized);
    return camera;
}

TEST(the_automatic_camera_stands_back_for_the_lens_that_it_may_have)
{
    struct visitor visitor = arrive("{'cameraLimits':{'fov':[5,10]}}");
    struct view_camera limited = framed(&visitor, (uvec2){300, 200});
    expect_patch(&visitor, "{'scene':'stool','camera':{'fov':10}}");
    struct view_camera free_standing = framed(&visitor, (uvec2){300, 200});
    assert_memory_equal(&limited, &free_standing, sizeof limited);
    visitor_leave(&visitor);
}

TEST(a_named_camera_replaces_the_default_one)
{
    struct visitor visitor = arrive(
        "{'view':{'camera':{'position':[5,5,5],'fov':50}},"
        " 'cameras':{'seam':{'label':'Seam','target':[1,0,0]},'top':{'azimuth':180,'polar':10}}}");
    expect_patch(&visitor, "{'camera':{'name':'seam','aperture':0.1}}");
    expect_shown(&visitor, "/camera", "{'target':[1,0,0],'aperture':0.1}");
    expect_refusal(&visitor, "{'camera':{'name':'tip'}}", ERROR_NOT_FOUND, "nearest is \"top\"");
    expect_patch(&visitor, "{'camera':{'name':'top'}}");
    const uvec2 sizes[] = {{300, 200}, {100, 300}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct view_camera camera = framed(&visitor, sizes[i]);
        double rise = camera.position[1] - 1, back = -camera.position[2];
        double half_angle = atan(tan(15 * M_PI / 180) * fmin(1, (double)sizes[i].x / sizes[i].y));
        expect_near(camera.position[0], 1, 1e-9);
        expect_near(atan2(back, rise), 10 * M_PI / 180, 1e-9);
        assert_true(hypot(back, rise) * sin(half_angle) > M_SQRT2 - 1e-5); // the corners fit
    }
    visitor_leave(&visitor);
}

// ---- Changes ----

TEST(an_open_view_follows_its_library_and_loses_what_is_withdrawn)
{
    struct visitor visitor = arrive("{" OPTIONS ",'cameras':{'seam':{}}}");
    expect_patch(&visitor, "{'options':{'fabric':'moss','legs':'none'},'camera':{'name':'seam'},"
                           " 'display':{'exposure':1},'floor':{'mode':'none'}}");
    expect_patch(&visitor, NULL);
    assert_int_equal(visitor.change.effect, VIEW_UNCHANGED);
    shop_write("shop/fabrics.library.json",
               "{'materials':{'navy':{},'oat':{},'moss':{'ior':2}},"
               " 'options':{'upholstery':{'choices':['navy','oat','moss']}}}");
    catalog_refresh(visitor.catalog);
    expect_patch(&visitor, NULL);
    assert_int_equal(visitor.change.effect, VIEW_RESTARTED);
    expect_shown(&visitor, "/materials/cloth", "{'from':'plain','ior':2}");

    shop_write("shop/sofa.json", "{'editable':['options','camera','floor'],'options':{"
                                 " 'fabric':{'from':'fabrics/upholstery','materials':'cloth'},"
                                 " 'legs':{'choices':{'oak':{}}}}}");
    catalog_refresh(visitor.catalog);
    expect_patch(&visitor, "{'camera':{'fov':20}}");
    expect_document(&visitor.offer.asked,
                    "{'camera':{'fov':20},'floor':{'mode':'none'},'options':{'fabric':'moss'}}");
    visitor_leave(&visitor);
}

TEST(a_view_is_pinned_only_if_nothing_can_change_it)
{
    struct visitor visitor = arrive("{}");
    struct hash hash;
    expect_ok(catalog_hash(visitor.catalog, ASSET_MODEL, "stool", &hash, &visitor.err),
              &visitor.err);
    static const char *const views[][2] = {{"false", "{}"},
                                           {"true", "{}"},
                                           {"false", "{'from':'fabrics/moss'}"},
                                           {"false", "{'normalTexture':{'image':'pile'}}"}};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        char patch[256];
        snprintf(patch, sizeof patch,
                 "{'scene':'stool@%s','product':%s,'nodes':{'seat':{'materials':{'cloth':%s}}}}",
                 hash.text, views[i][0], views[i][1]);
        offer_destroy(&visitor.offer);
        expect_patch(&visitor, patch);
        assert_int_equal(offer_is_pinned(&visitor.offer, visitor.catalog), i == 0);
    }
    visitor_leave(&visitor);
}

TEST(a_detached_view_keeps_its_look_until_the_product_limits_visitors)
{
    struct visitor visitor = arrive("{" OPTIONS "}");
    expect_patch(&visitor, "{'options':{'legs':'none'}}");
    cJSON *look = cJSON_Duplicate(visitor.offer.shown.document, true);
    cJSON *detached = offer_detach(&visitor.offer, &visitor.err);
    char *view = cJSON_PrintUnformatted(detached);
    static const char *const products[] = {"{'view':{'background':'#000000'}}",
                                           "{'editable':['camera']}",
                                           "{'cameraLimits':{'polar':[0,90]}}"};
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        offer_destroy(&visitor.offer);
        shop_write("shop/sofa.json", products[i]);
        catalog_refresh(visitor.catalog);
        if (i == 0) {
            expect_patch(&visitor, view);
            assert_true(cJSON_Compare(visitor.offer.shown.document, look, true));
        } else {
            expect_refusal(&visitor, view, ERROR_FORBIDDEN, "cannot leave it out");
            expect_patch(&visitor, "{'camera':{'fov':20}}");
            expect_refusal(&visitor, "{'product':false}", ERROR_FORBIDDEN, "cannot leave it out");
        }
    }
    cJSON_Delete(detached);
    detached = offer_detach(&visitor.offer, &visitor.err);
    expect_json(detached, "", "{'scene':'sofa','camera':{'fov':20},'options':{}}");
    cJSON_Delete(detached);
    cJSON_Delete(look);
    cJSON_free(view);
    visitor_leave(&visitor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(the_defaults_are_shown_and_are_not_the_callers),
        sandboxed_test(nothing_of_a_choice_outlasts_it),
        sandboxed_test(the_caller_overrides_a_choice_field_by_field),
        sandboxed_test(a_group_may_dress_one_node_alone),
        sandboxed_test(a_rule_names_both_choices_however_they_were_reached),
        sandboxed_test(a_variant_selects_its_choice_but_yields_to_one_that_is_asked_for),
        sandboxed_test(a_variant_that_no_choice_sets_yields_to_the_default_choice),
        sandboxed_test(other_selections_keep_to_the_rules),
        sandboxed_test(a_visitor_sets_only_what_is_editable),
        sandboxed_test(no_other_scene_or_spelling_leads_round_what_is_editable),
        sandboxed_test(a_scene_whose_product_is_broken_is_not_served),
        sandboxed_test(json_with_another_purpose_is_no_product_file_and_replaces_none),
        sandboxed_test(a_places_view_applies_while_a_picture_is_there),
        sandboxed_test(a_camera_is_clamped_round_its_target),
        sandboxed_test(the_automatic_camera_stands_back_for_the_lens_that_it_may_have),
        sandboxed_test(a_named_camera_replaces_the_default_one),
        sandboxed_test(an_open_view_follows_its_library_and_loses_what_is_withdrawn),
        sandboxed_test(a_view_is_pinned_only_if_nothing_can_change_it),
        sandboxed_test(a_detached_view_keeps_its_look_until_the_product_limits_visitors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
