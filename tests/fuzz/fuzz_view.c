// Patches of a view of the demo, resolved as far as that needs no device.
#include <math.h>

#include "base/json.h"
#include "catalog/product.h"
#include "catalog/product_json.h"
#include "fuzz/lines.h"

static const uvec2 SIZE = {64, 48};

static struct error err;
static struct catalog *catalog;
static const struct scene *scene;
static struct image logo;
static struct offer offer;

static const char *const seeds[] = {
    "{'scene':'demo','options':{'cabinet':'mustard','grille':'rust'}}\n{'variant':'Cherry'}\n"
    "{'options':{'cabinet':null},'product':false}\n{'options':null,'product':false}",
    "{'camera':{'position':[0.8,0.7,1.25],'target':[0,0.1,0],'up':[0,1,0.2],'fov':35}}\n"
    "{'camera':{'projection':'orthographic','height':0.4,'position':null}}\n"
    "{'camera':{'aperture':0.01,'focusDistance':2,'name':'front'}}\n{'camera':null}",
    "{'environment':{'map':'outdoor','rotation':40,'intensity':2},'background':'transparent'}\n"
    "{'floor':{'mode':'solid','color':[0.2,0.3,0.4],'height':-0.1,'size':3,'reflection':0.5}}\n"
    "{'render':{'bounces':3,'clamp':9,'denoise':false,'quality':40,'region':[0,0.2,0.5,1]}}\n"
    "{'display':{'exposure':-1,'toneMap':'agx','temperature':5000,'channel':'depth'}}",
    "{'materials':{'brass':{'baseColor':'#aa3311','roughness':0.4,'transmission':1,'ior':1.4},"
    "'#3':{'from':'plain','emissive':[1,2,3],'alphaMode':'mask','sheenColor':'#102030'}}}\n"
    "{'materials':{'#3':null,'glass':{'baseColorTexture':'logo','normalTexture':false}}}\n"
    "{'materials':{'glass':{'baseColorTexture':{'image':'logo','size':[0.1,0.2],'rotation':30,"
    "'offset':[0.5,0],'wrap':'clamp','texCoord':1}}}}",
    "{'nodes':{'badge':{'visible':false},'#4':{'isolated':true}}}\n"
    "{'nodes':{'#4':null,'pads':{'materials':{'rubber':{'metallic':1,'clearcoat':0.5}}}}}",
    "{'nodes':{'dial needle':{'translation':[0,0.1,0],'rotation':[0,45,0],'scale':[1,-2,1]}}}\n"
    "{'stage':'#0','animation':{'time':2}}",
    "{'lights':{'key':{},'sun':{'type':'sun','angle':2,'intensity':3,'color':'#ffeedd'}}}\n"
    "{'lights':{'key':{'type':'spot','position':[1,1,1],'target':[0,0,0],'innerConeAngle':9,"
    "'outerConeAngle':20,'range':5},'sun':{'type':'disc','radius':0.3,'size':[1,2]}}}",
    "{'decals':{'logo':{'image':'logo','opacity':0.5},'b':{'image':'logo','position':[0,0.1,0.05],"
    "'normal':[0,0,1],'size':0.05,'rotation':20,'depth':0.1,'material':'#0','maxHeight':1}}}\n"
    "{'hotspots':{'knob':{'node':'volume knob'},'top':{'position':[0,1,0],'normal':[0,1,0]}}}",
};

static const char *const words[] = {
    "null", "false", "true",   "{}",      "[]",          "\"#0\":{}", "\"#4294967295\"", "1e-30",
    "1e9",  "-1e9",  "1e-300", "[0,0,0]", "\"\\u00e9\"", "\"demo@",   "\"*\"",           NULL};

static void stop(void)
{
    image_destroy(&logo);
    cache_release(scene);
    catalog_destroy(catalog);
}

static void start(void)
{
    struct path path = scratch_path("logo.png");
    expect_ok(image_create(&logo, 4, 2, IMAGE_RGBA8, &err) && image_write(&logo, path.text, &err)
                  && (catalog = catalog_create((const char *[]){path.text}, 1, &err))
                  && (scene = catalog_scene(catalog, NULL, (struct stage_listener){0}, &err)),
              &err);
    atexit(stop);
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        lines_seed(seeds[i]);
}

static void expect_finite(const double point[3])
{
    assert_true(isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]));
}

static void resolve_in_pose(const struct view *view, const struct pose *pose)
{
    struct view_camera camera;
    if (view_frame_camera(&camera, view, pose, SIZE, &err)) {
        expect_finite(camera.position);
        expect_finite(camera.target);
        expect_finite((double[]){camera.fov_deg, camera.height, camera.focus_distance});
    }
    struct view_lamps lamps;
    view_lamps_resolve(&lamps, view, pose, &err);
    for (const struct lamp *lamp = lamps.lamps; lamp && lamp < lamps.lamps + lamps.count; lamp++)
        expect_finite((double[]){lamp->intensity, lamp->direction[0], lamp->outer_deg});
    free(lamps.lamps);
    struct view_materials materials = {0};
    struct view_decals decals;
    if (view_materials_resolve(&materials, view, scene, &err)
        && view_materials_fit(&materials, pose, &err)
        && view_decals_resolve(&decals, view, scene, &err)) {
        for (uint32_t i = 0; i < scene->part_count; i++)
            assert_true(materials.part_materials[i] < materials.count);
        struct surfaces surfaces = {pose,
                                    {&scene->geometry, &scene->geometry},
                                    materials.materials,
                                    .part_materials = materials.part_materials};
        for (uint32_t i = 0; i < decals.count && !pose->moves; i++)
            decal_place(&decals.items[i].request, &logo, &surfaces);
    }
    view_materials_destroy(&materials);
}

static void resolve(const struct view *view)
{
    struct view_hotspots hotspots;
    struct pose_request request;
    struct pose pose = {0};
    view_hotspots_resolve(&hotspots, view, &scene->model, &err);
    if (view_pose_request(&request, view, &scene->model, &err)
        && pose_create(&pose, scene, &request, &err))
        resolve_in_pose(view, &pose);
    pose_destroy(&pose);
    free(request.edits);
}

// A client that reconnects, and a session after a lost device, open what was asked for.
static void expect_same_when_reopened(struct offer_terms terms)
{
    struct offer again;
    expect_ok(
        offer_patch(&again, NULL, offer.asked.document, terms, &(struct view_change){0}, &err),
        &err);
    assert_true(cJSON_Compare(again.asked.document, offer.asked.document, true));
    assert_true(cJSON_Compare(again.shown.document, offer.shown.document, true));
    offer_destroy(&again);
}

static void take_patch(const char *text, size_t size)
{
    struct offer_terms terms = {catalog, SIZE, RIGHTS_ALL, .is_visitor = true};
    struct offer next;
    cJSON *patch = json_parse(text, size, &err);
    if (patch && offer_patch(&next, &offer, patch, terms, &(struct view_change){0}, &err)) {
        offer_destroy(&offer);
        offer = next;
        expect_same_when_reopened(terms);
        resolve(&offer.shown);
    } else {
        assert_int_not_equal(err.code, ERROR_INTERNAL);
    }
    cJSON_Delete(patch);
}

static void run(struct bytes input)
{
    lines_each(input, take_patch);
    offer_destroy(&offer);
}

const struct fuzz_target fuzz_target = {start, run, words, .rounds = 800};
