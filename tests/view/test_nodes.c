#include "view/quoted.h"

#include "view/overrides.h"

enum { BACK, SEAT, CHAIR, LEG, OTHER_LEG, UNNAMED, NODE_COUNT };

// Children come before their parent, as a file may have them. Each node draws one part.
struct chair {
    struct model_node nodes[NODE_COUNT];
    struct model_material materials[2];
    struct model_primitive primitives[2];
    struct scene_part parts[NODE_COUNT];
    struct model_stage stages[2];
    struct model_animation clips[2];
    struct scene scene;
};

static void chair_fill(struct chair *chair)
{
    *chair = (struct chair){
        {{"back", .parent = CHAIR},
         {"seat", .parent = CHAIR},
         {"chair", .parent = NO_INDEX},
         {"leg", .parent = SEAT},
         {"leg", .parent = SEAT},
         {.parent = NO_INDEX}},
        {{"fabric", material_default()}, {"wood", material_default()}},
        {{.material = 0}, {.material = 1}},
        .stages = {{.name = "open"}, {.name = "boxed"}},
        .clips = {{.name = NULL}, {.name = "recline"}},
        .scene = {{.node_count = NODE_COUNT,
                   .nodes = chair->nodes,
                   .material_count = 2,
                   .materials = chair->materials,
                   .stage_count = 2,
                   .stages = chair->stages,
                   .animation_count = 2,
                   .animations = chair->clips},
                  .part_count = NODE_COUNT,
                  .parts = chair->parts},
    };
    for (uint32_t i = 0; i < NODE_COUNT; i++)
        chair->parts[i] = (struct scene_part){
            .primitive = &chair->primitives[i == LEG || i == OTHER_LEG], .node = i};
}

static bool resolve(struct pose_request *request, struct view_materials *materials,
                    const char *text, struct error *err)
{
    struct chair chair;
    chair_fill(&chair);
    struct view view = quoted_view(text);
    bool ok = request ? view_pose_request(request, &view, &chair.scene.model, err)
                      : view_materials_resolve(materials, &view, &chair.scene, err);
    view_destroy(&view);
    return ok;
}

TEST(names_become_indices)
{
    struct pose_request request;
    struct error err;
    expect_ok(resolve(&request, NULL, "{}", &err), &err);
    assert_true(request.stage == NO_INDEX && request.animation == NO_INDEX && !request.edit_count);
    expect_ok(resolve(&request, NULL,
                      "{'stage':'boxed','animation':{'clip':'#0','time':1.5},'nodes':{"
                      " 'leg':{'visible':false,'scale':[1,2,3]},'#4':{'visible':true},'#5':{'"
                      "rotation':[0,9,0],'translation':[0,0,8]},"
                      " 'seat':{'materials':{'wood':{'ior':2}}}}}",
                      &err),
              &err);
    assert_true(request.stage == 1 && request.animation == 0 && request.time_s == 1.5);
    const struct node_edit wanted[] = {
        {LEG, NODE_HIDDEN, .scale = {1, 2, 3}},
        {OTHER_LEG, NODE_SHOWN, .scale = {1, 2, 3}},
        {UNNAMED, NODE_AS_MODELLED, {0, 0, 8}, {0, 9, 0}, {1, 1, 1}}};
    assert_int_equal(request.edit_count, COUNT_OF(wanted));
    assert_memory_equal(request.edits, wanted, sizeof wanted);
    free(request.edits);
}

TEST(isolating_a_node_hides_the_roots_and_shows_it)
{
    struct pose_request request;
    struct error err;
    expect_ok(resolve(&request, NULL, "{'nodes':{'seat':{'isolated':true,'visible':false}}}", &err),
              &err);
    const struct node_edit wanted[] = {{SEAT, NODE_SHOWN, .scale = {1, 1, 1}},
                                       {CHAIR, NODE_HIDDEN, .scale = {1, 1, 1}},
                                       {UNNAMED, NODE_HIDDEN, .scale = {1, 1, 1}}};
    assert_int_equal(request.edit_count, COUNT_OF(wanted));
    assert_memory_equal(request.edits, wanted, sizeof wanted);
    free(request.edits);
}

static void expect_iors(const char *text, const float iors[NODE_COUNT], uint32_t material_count)
{
    struct view_materials resolved;
    struct error err;
    expect_ok(resolve(NULL, &resolved, text, &err), &err);
    for (int i = 0; i < NODE_COUNT; i++)
        expect_near(resolved.materials[resolved.part_materials[i]].ior, iors[i], 0);
    assert_int_equal(resolved.count, material_count);
    view_materials_destroy(&resolved);
}

TEST(a_nodes_override_reaches_its_descendants_and_no_other_use)
{
    expect_iors(
        "{'materials':{'fabric':{'ior':2}},'nodes':{'back':{'materials':{'fabric':{'ior':3}}}}}",
        (float[]){3, 2, 2, 1.5f, 1.5f, 2}, 3);
    expect_iors("{'nodes':{'chair':{'materials':{'fabric':{'ior':3},'#1':{'ior':4}}},'seat':{'"
                "materials':{'fabric':{'ior':5}}}}}",
                (float[]){3, 5, 3, 4, 4, 1.5f}, 5);
    expect_iors(
        "{'materials':{'wood':{'ior':2}},'nodes':{'leg':{'materials':{'wood':{'metallic':0}}}}}",
        (float[]){1.5f, 1.5f, 1.5f, 2, 2, 1.5f}, 3);
    expect_iors(
        "{'nodes':{'leg':{'materials':{'wood':{'ior':2}}},'#4':{'materials':{'wood':{'ior':3}}}}}",
        (float[]){1.5f, 1.5f, 1.5f, 2, 3, 1.5f}, 4);
}

TEST(an_unknown_name_is_refused_with_the_nearest)
{
    static const char *const cases[][2] = {
        {"{'stage':'Boxed'}", "stage \"Boxed\"; the nearest is \"boxed\""},
        {"{'animation':{'clip':'reclined'}}", "clip \"reclined\"; the nearest is \"recline\""},
        {"{'animation':{'clip':'#2'}}", "the model has 2"},
        {"{'nodes':{'legs':{'visible':false}}}", "node \"legs\"; the nearest is \"leg\""},
    };
    struct pose_request request;
    struct view_materials resolved;
    struct error err;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_error(resolve(&request, NULL, cases[i][0], &err), &err, cases[i][1]);
        assert_true(err.code == ERROR_NOT_FOUND && !request.edits);
    }
    expect_error(
        resolve(NULL, &resolved, "{'nodes':{'sat':{'materials':{'wood':{'ior':2}}}}}", &err), &err,
        "the nearest is \"seat\"");
    expect_error(
        resolve(NULL, &resolved, "{'nodes':{'seat':{'materials':{'wod':{'ior':2}}}}}", &err), &err,
        "nodes.seat.materials: unknown material \"wod\"; the nearest is \"wood\"");
}

TEST(overrides_nest_only_so_deep)
{
    struct model_node nodes[VIEW_NODE_NESTING_LIMIT + 1];
    for (uint32_t i = 0; i < COUNT_OF(nodes); i++)
        nodes[i] = (struct model_node){"link", .parent = i ? i - 1 : NO_INDEX};
    struct scene scene = {.model = {.node_count = COUNT_OF(nodes),
                                    .nodes = nodes,
                                    .material_count = 1,
                                    .materials = &(struct model_material){0}}};
    struct view view = quoted_view("{'nodes':{'link':{'materials':{'#0':{'ior':2}}}}}");
    struct view_materials resolved;
    struct error err;
    expect_error(view_materials_resolve(&resolved, &view, &scene, &err), &err, "more than 64 deep");
    scene.model.node_count--;
    expect_ok(view_materials_resolve(&resolved, &view, &scene, &err), &err);
    view_materials_destroy(&resolved);
    view_destroy(&view);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_become_indices),
        cmocka_unit_test(isolating_a_node_hides_the_roots_and_shows_it),
        cmocka_unit_test(a_nodes_override_reaches_its_descendants_and_no_other_use),
        cmocka_unit_test(an_unknown_name_is_refused_with_the_nearest),
        cmocka_unit_test(overrides_nest_only_so_deep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
