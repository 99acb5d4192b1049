// Differences between documents, and taking them back.
#include "catalog/shop.h"
#include "room/delta.h"

static struct error err;

// Few keys and few values, so that two of them have much in common.
static cJSON *random_object(uint64_t *seed, int depth)
{
    cJSON *object = cJSON_CreateObject();
    for (char key[] = "a"; *key <= 'c'; ++*key) {
        float choice = random_unit(seed);
        if (choice < 0.4f && depth > 0)
            cJSON_AddItemToObject(object, key, random_object(seed, depth - 1));
        else if (choice < 0.7f)
            cJSON_AddNumberToObject(object, key, (int)(choice * 20));
        else if (choice < 0.8f)
            cJSON_AddArrayToObject(object, key);
    }
    return object;
}

static void expect_equal(cJSON *made, const cJSON *wanted)
{
    assert_true(cJSON_Compare(made, wanted, true));
    cJSON_Delete(made);
}

TEST(a_delta_leads_to_its_document_and_can_be_undone_and_redone)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        cJSON *before = random_object(&seed, 3), *after = random_object(&seed, 3);
        cJSON *done = delta_between(before, after, &err);
        cJSON *undone = delta_between(after, before, &err);
        cJSON *patched = json_copy(before, &err);
        expect_ok(delta_apply(patched, done, &err), &err);
        expect_equal(patched, after);
        expect_equal(delta_revert(after, done, undone, &err), before);
        expect_equal(delta_revert(before, undone, done, &err), after);
        cJSON *all[] = {before, after, done, undone};
        for (size_t j = 0; j < COUNT_OF(all); j++)
            cJSON_Delete(all[j]);
    }
}

TEST(reverting_leaves_what_others_have_done_since)
{
    // Before the change, after it, now, and with it taken back.
    static const char *const cases[][4] = {
        {"{'a':1}", "{'a':2,'b':2}", "{'a':3,'b':2}", "{'a':3}"},
        {"{}", "{'m':{'a':1}}", "{'m':{'a':1,'b':2}}", "{'m':{'b':2}}"},
        {"{'m':{'a':1,'b':1}}", "{}", "{'m':{'b':2}}", "{'m':{'a':1,'b':2}}"},
        {"{'m':{'a':1}}", "{'m':{'a':2}}", "{}", "{}"},
        {"{'t':'oak'}", "{'t':{'image':'ash'}}", "{'t':{'image':'ash','size':2}}",
         "{'t':{'image':'ash','size':2}}"},
        {"{'p':[1,2]}", "{'p':[1,3]}", "{'p':[2,3]}", "{'p':[2,3]}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cJSON *all[6];
        for (int j = 0; j < 3; j++)
            all[j] = quoted_json("%s", cases[i][j]);
        all[3] = delta_between(all[0], all[1], &err);
        all[4] = delta_between(all[1], all[0], &err);
        all[5] = delta_revert(all[2], all[3], all[4], &err);
        expect_json(all[5], "", cases[i][3]);
        for (size_t j = 0; j < COUNT_OF(all); j++)
            cJSON_Delete(all[j]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delta_leads_to_its_document_and_can_be_undone_and_redone),
        cmocka_unit_test(reverting_leaves_what_others_have_done_since),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
