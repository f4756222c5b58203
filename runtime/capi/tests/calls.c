// Calls every function of the header, rightly and wrongly.

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rubble.h"

#define IS(status, call) \
    if ((call) != RUBBLE_STATUS_##status) { fprintf(stderr, "line %d: %s\n", __LINE__, rubble_last_error()); exit(1); }
#define OK(call) IS(OK, call)
#define REFUSED(status, call, word) IS(status, call) assert(strstr(rubble_last_error(), word))
#define V(x, y, z) ((RubbleVec3){x, y, z})

static const RubbleQuat UNTURNED = {0};

static void add_crate(RubbleWorld *world, void *id) {
    RubbleBody crate = {.size = {1, 1, 1}, .position = {20, 0.5f, 0}, .material = "Timber", .name = "crate"};
    OK(rubble_world_add_prop(world, &crate, id));
    REFUSED(INPUT, rubble_world_step(world), "cannot step");
}

static uint64_t crate;

static void *send(void *sender) {
    OK(rubble_sender_send(sender, add_crate, &crate));
    return NULL;
}

static void note_progress(float share, void *last) {
    assert(share >= *(float *)last && share <= 1);
    *(float *)last = share;
}

static RubblePrepared *house;

static void *prepare_house(void *site) {
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(getenv("HOUSE"), "rb");
    RubbleMaterialMap timber = {"M_Brick_Red", "timber"};
    RubbleModel model = {.bytes = bytes, .byte_count = fread(bytes, 1, sizeof bytes, file), .scale = 0.5f, .node = "Walls",
                         .materials = &timber, .material_count = 1, .flags = RUBBLE_REINFORCE};
    RubbleBuilding building = {.name = "house", .origin = {50, 0, 0}};
    float progress = 0;
    fclose(file);
    OK(rubble_site_prepare(site, &building, &model, NULL, NULL, &house));
    rubble_prepared_free(house);
    model.node = "Wals";
    REFUSED(INPUT, rubble_site_prepare(site, &building, &model, NULL, NULL, &house), "`Walls`");
    model.node = NULL;
    OK(rubble_site_prepare(site, &building, &model, note_progress, &progress, &house));
    assert(progress == 1);
    return NULL;
}

// Frees the world before it reads the mesh of a fragment.
static void draw_a_house(RubbleWorld *world, uint64_t building) {
    RubbleOriginal original;
    RubbleRenderMesh *mesh;
    RubbleMeshData data;
    RubbleSubmesh parts[4];
    RubbleObject fragment;
    size_t count;
    OK(rubble_world_original(world, building, &original, &mesh, NULL, 0, &count));
    assert(original.is_untouched && original.position.x == 50 && original.scale == 0.5f && count == 18);
    OK(rubble_render_mesh_read(mesh, &data, parts, 4, &count));
    assert(count == 3 && parts[0].slot == 0 && !strcmp(parts[0].slot_name, "M_Brick_Red") && !parts[2].is_cut);
    assert(parts[2].first_index + parts[2].index_count == data.index_count && data.uvs && !data.colors);
    rubble_render_mesh_free(mesh);

    OK(rubble_world_step(world));
    OK(rubble_world_damage(world, V(50, 1, -1.5f), 0.1f, 1));
    OK(rubble_world_step(world));
    OK(rubble_world_original(world, building, &original, &mesh, NULL, 0, NULL));
    assert(!original.is_untouched && !mesh);
    REFUSED(STALE, rubble_world_render_mesh(world, 0, &mesh), "gone");
    REFUSED(INPUT, rubble_render_mesh_read(mesh, &data, NULL, 0, NULL), "`mesh`");
    OK(rubble_world_added(world, &fragment, 1, NULL));
    OK(rubble_world_render_mesh(world, fragment.id, &mesh));
    rubble_world_free(world);
    OK(rubble_render_mesh_read(mesh, &data, parts, 4, &count));
    assert(parts[0].slot == 0 && parts[count - 1].is_cut && parts[count - 1].slot == -1);
    assert(parts[0].material == fragment.material);
    for (size_t at = 0; at < data.index_count; at++) {
        const float *normal = data.normals + 3 * data.indices[at];
        assert(fabsf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2] - 1) < 1e-4f);
    }
    rubble_render_mesh_free(mesh);
}

static void add_a_house_from_another_thread(void) {
    RubbleWorld *world;
    RubbleSite *site;
    pthread_t loader;
    size_t walls;
    uint64_t building;
    OK(rubble_world_new(NULL, NULL, &world));
    OK(rubble_world_site(world, &site));
    pthread_create(&loader, NULL, prepare_house, site);
    OK(rubble_world_step(world));
    pthread_join(loader, NULL);
    rubble_site_free(site);
    OK(rubble_world_add_prepared(world, house, &building));
    REFUSED(INPUT, rubble_world_add_prepared(world, NULL, NULL), "`prepared`");
    OK(rubble_world_find_all(world, "house.Walls", NULL, 0, &walls));
    assert(walls > 10);
    draw_a_house(world, building);
}

static void hang_walk_and_ram(void) {
    RubbleWorld *world;
    OK(rubble_world_new(NULL, NULL, &world));
    uint64_t house, weight, player, lorry, rope, member;
    uint32_t layers;
    size_t count;
    OK(rubble_world_add_building(world, &(RubbleBuilding){.storeys = 1, .storey_m = 3, .bays = {1, 1}, .bay_m = {5, 5}}, &house));
    OK(rubble_world_members(world, house, &member, 1, &count));
    RubbleBond bonds[8];
    OK(rubble_world_bonds(world, member, bonds, 8, &count));
    assert(count > 1 && bonds[0].state == RUBBLE_BOND_STATE_WHOLE);

    OK(rubble_world_add_prop(world, &(RubbleBody){.size = {1, 1, 1}, .position = {20, 5, 0}, .mass_kg = 100}, &weight));
    REFUSED(INPUT, rubble_world_add_joint(world, &(RubbleJoint){.kind = RUBBLE_JOINT_BARS}, NULL), "kind of joint");
    OK(rubble_world_add_joint(world, &(RubbleJoint){.objects = {0, weight}, .points = {{20, 9, 0}, {20, 5, 0}}}, &rope));
    OK(rubble_world_set_motion(world, weight, V(0, 0, 0), V(0, 2, 0)));
    OK(rubble_world_set_layers(world, weight, 256));
    RubbleBody capsule = {.shape = RUBBLE_SHAPE_CAPSULE, .size = {0.6f, 1.8f, 0}, .position = {30, 0.8f, 0}};
    OK(rubble_world_add_mover(world, &capsule, &player));
    OK(rubble_world_set_gait(world, player, &(RubbleGait){.step_m = 0.3f}));
    OK(rubble_world_walk(world, player, V(1, 0, 0)));
    RubbleBody cab = {.size = {2, 2, 2}, .position = {-2, 1.2f, 0}, .velocity = {20, 0, 0}, .mass_kg = 12000};
    OK(rubble_world_add_mover(world, &cab, &lorry));
    OK(rubble_world_set_strength(world, lorry, 5e6f));
    float lost = 0;
    for (int step = 0; step < 6; step++) {
        RubbleEvent told[64];
        OK(rubble_world_step(world));
        OK(rubble_world_events(world, told, 64, &count));
        for (size_t at = 0; at < count && at < 64; at++) {
            lost -= told[at].kind == RUBBLE_EVENT_KIND_RECOIL && told[at].object == lorry ? told[at].vector.x : 0;
        }
    }
    RubbleJointState joint;
    RubbleStance stance;
    RubbleVec3 spin;
    OK(rubble_world_joint(world, rope, &joint));
    OK(rubble_world_stance(world, player, &stance));
    OK(rubble_world_spin(world, weight, &spin));
    OK(rubble_world_layers(world, weight, &layers));
    assert(lost > 1000 && joint.force_n.y < -950 && joint.length_m == 4 && stance.grounded && spin.y > 1.5f && layers == 256);
    OK(rubble_world_remove_joint(world, rope));
    OK(rubble_world_joints(world, &joint, 1, &count));
    assert(count == 0 || joint.kind == RUBBLE_JOINT_BARS);

    RubbleHit hit;
    RubblePenetration inside;
    OK(rubble_world_raycast_layers(world, V(20, 9, 0), V(0, -1, 0), 20, 256, &hit));
    assert(hit.object == weight);
    OK(rubble_world_penetrations(world, &capsule, RUBBLE_LAYERS_ALL & ~RUBBLE_LAYER_MOVERS, &inside, 1, &count));
    assert(count == 1 && inside.object == 0 && inside.depth_m > 0.09f && inside.depth_m < 0.11f);
    capsule.position = V(20, 9, 0);
    OK(rubble_world_sweep_layers(world, &capsule, V(0, -1, 0), 20, RUBBLE_LAYER_PROPS, &hit));
    assert(hit.met && hit.object == 0);
    rubble_world_free(world);
}

int main(void) {
    RubbleWorld *world, *other;
    RubbleSettings *settings = rubble_settings_new();
    assert(strchr(rubble_version(), '.') && !*rubble_last_error());
    OK(rubble_settings_set(settings, "threads", 2));
    OK(rubble_settings_set(settings, "freeze_after_s", 0.5));
    REFUSED(INPUT, rubble_settings_set(settings, "stil_m", 1), "`still_m`");
    REFUSED(INPUT, rubble_settings_set(settings, "threads", NAN), "whole number");
    REFUSED(INPUT, rubble_settings_tier(settings, "ultra"), "ultra");
    REFUSED(INPUT, rubble_settings_tier(settings, "\xff"), "UTF-8");
    REFUSED(READ, rubble_world_new(settings, "no-such-scene", &world), "no-such-scene");
    assert(!world);
    REFUSED(INPUT, rubble_world_step(NULL), "`world`");
    OK(rubble_world_new(settings, NULL, &world));

    uint32_t foam;
    char name[4];
    size_t count;
    RubbleMaterial material = {.density_kg_m3 = 100, .young_pa = 1e9f, .compressive_pa = 1e6f, .tensile_pa = 1e6f, .shear_pa = 1e6f};
    OK(rubble_world_define_material(world, "foam", &material, &foam));
    OK(rubble_world_material_name(world, foam, name, sizeof name, &count));
    assert(count == 5 && !strcmp(name, "foa"));

    float heights[] = {2, 2, 2, 2};
    RubbleVec3 corners[] = {{0, 0, 0}, {0, 0, 4}, {4, 0, 0}, {0, 3, 0}};
    uint32_t indices[] = {0, 1, 2};
    uint64_t hill, ramp, table, player, piece, found, ids[8];
    OK(rubble_world_add_heightfield(world, heights, 2, 2, 10, 10, V(-5, 0, -5), NULL, &hill));
    OK(rubble_world_add_mesh(world, corners, 3, indices, 1, V(30, 1, 0), "steel", &ramp));
    REFUSED(INPUT, rubble_world_add_mesh(world, corners, 2, indices, 1, V(0, 0, 0), NULL, NULL), "vertex 2");
    REFUSED(INPUT, rubble_world_add_heightfield(world, heights, 1 << 30, 1 << 30, 1, 1, V(0, 0, 0), NULL, NULL), "limit");
    REFUSED(INPUT, rubble_world_add_heightfield(world, NULL, 2, 2, 1, 1, V(0, 0, 0), NULL, NULL), "null");

    RubbleBody members[] = {{.size = {1, 2, 1}, .position = {0, 1, 0}}, {.size = {3, 0.4f, 3}, .position = {0, 2.2f, 0}, .name = "top"}};
    RubbleBuilding building = {.origin = {0, 2, 0}, .members = members, .member_count = 2};
    OK(rubble_world_add_building(world, &building, &table));
    REFUSED(INPUT, rubble_world_add_building(world, &building, NULL), "`top` is in use");
    REFUSED(READ, rubble_world_add_building(world, &(RubbleBuilding){.gltf = "none.glb"}, NULL), "none.glb");
    OK(rubble_world_members(world, table, ids, 8, &count));
    OK(rubble_world_find(world, "top", &found));
    assert(count == 2 && found == ids[1]);

    RubbleBody body = {.shape = RUBBLE_SHAPE_CAPSULE, .size = {0.6f, 1.8f, 0}, .position = {0, 9, 0}, .mass_kg = 80};
    OK(rubble_world_add_mover(world, &body, &player));
    OK(rubble_world_teleport(world, player, V(0, 5.3f, 0), UNTURNED));
    OK(rubble_world_drive(world, player, V(0.1f, 5.3f, 0), UNTURNED));
    OK(rubble_world_add_piece(world, &(RubbleBody){.shape = RUBBLE_SHAPE_HULL, .points = corners, .point_count = 4, .position = {-20, 0, 0}}, &piece));
    OK(rubble_world_add_obstacle(world, &(RubbleBody){.size = {1, 1, 1}, .position = {0, 0, 20}}, NULL));
    REFUSED(INPUT, rubble_world_add_piece(world, &(RubbleBody){.size = {1, NAN, 1}}, NULL), "`size`");
    REFUSED(INPUT, rubble_world_add_piece(world, &(RubbleBody){.shape = 9}, NULL), "`shape`");
    REFUSED(INPUT, rubble_world_add_piece(world, &(RubbleBody){.reserved = {1}}, NULL), "`reserved`");
    REFUSED(INPUT, rubble_world_add_piece(world, NULL, NULL), "`body`");

    RubbleSender *sender;
    pthread_t thread;
    OK(rubble_world_sender(world, &sender));
    pthread_create(&thread, NULL, send, sender);
    pthread_join(thread, NULL);
    OK(rubble_world_step(world));
    OK(rubble_world_added(world, NULL, 0, &count));
    assert(crate && count == 8);
    for (int step = 0; step < 90; step++) OK(rubble_world_step(world));

    RubbleLoads loads;
    RubbleHit hit;
    RubbleObject object, objects[2];
    OK(rubble_world_member_loads(world, found, &loads));
    assert(fabsf(loads.outside_load_n - 80 * 9.81f) < 1);
    OK(rubble_world_raycast(world, V(0.1f, 20, 0), V(0, -1, 0), 50, player, &hit));
    assert(hit.met && hit.object == found && fabsf(hit.point.y - 4.4f) < 1e-3f && hit.normal.y > 0.99f);
    RubbleBody probe = {.size = {1, 1, 1}, .position = {31, 5, 1}};
    OK(rubble_world_sweep(world, &probe, V(0, -1, 0), 50, 0, &hit));
    assert(hit.object == ramp && fabsf(hit.distance_m - 3.5f) < 1e-2f);
    probe.position = V(20, 1, 0);
    OK(rubble_world_overlap(world, &probe, ids, 8, &count));
    assert(count == 1 && ids[0] == crate);
    OK(rubble_world_object(world, crate, &object));
    assert(object.kind == RUBBLE_KIND_PROP && object.state == RUBBLE_STATE_FROZEN && object.mass_kg == 420);
    bool light = true;
    OK(rubble_world_is_light(world, crate, &light));
    assert(!light);
    OK(rubble_world_set_focus(world, &object.position, 1));
    OK(rubble_world_set_focus(world, NULL, 0));
    OK(rubble_world_mesh(world, piece, NULL, 0, &count));
    assert(count == 12);
    OK(rubble_world_objects(world, objects, 2, &count));
    assert(count == 8);

    RubbleEvent events[64];
    uint64_t mark, data = 0;
    char own_name[4];
    RubbleLineage lineage;
    RubblePlacement on;
    RubbleQuat unturned = {0, 0, 0, 1};
    OK(rubble_world_set_user_data(world, found, 5));
    OK(rubble_world_user_data(world, found, &data));
    OK(rubble_world_lineage(world, found, &lineage));
    OK(rubble_world_name(world, found, own_name, sizeof own_name, &count));
    assert(data == 5 && lineage.parent.object == 0 && lineage.source.object == found && lineage.node == -1 && count > 1);
    OK(rubble_world_attach(world, found, V(1, 4.2f, 1), unturned, &mark));
    OK(rubble_world_attachment(world, mark, &on));
    OK(rubble_world_remove_attachment(world, mark));
    assert(on.object == found && rubble_world_attachment(world, mark, &on) == RUBBLE_STATUS_STALE);
    OK(rubble_world_changed_regions(world, NULL, 0, &count));

    float damage = 1;
    OK(rubble_world_member_damage(world, found, &damage));
    OK(rubble_world_fire(world, V(-90, 2, 0), V(0, -840, 0), 0.0095f, 0.00762f, 100, 77));
    OK(rubble_world_step(world));
    OK(rubble_world_events(world, events, 64, &count));
    assert(damage == 0 && events[count - 1].kind == RUBBLE_EVENT_KIND_SHOT && events[count - 1].other == 77);
    assert(events[count - 2].kind == RUBBLE_EVENT_KIND_CHIP && events[count - 2].vector.y > 0.99f);
    OK(rubble_world_push(world, crate, V(0, 2100, 0), object.position));
    OK(rubble_world_damage(world, V(1, 4.2f, 1), 0.1f, 1));
    OK(rubble_world_blast(world, V(90, 0, 0), 2, 10));
    OK(rubble_world_step(world));
    OK(rubble_world_events(world, events, 64, &count));
    assert(events[0].kind == RUBBLE_EVENT_KIND_DETACH && events[0].object == found);
    assert(events[count - 1].cause == RUBBLE_CAUSE_BLAST && events[count - 1].amount == 2);
    OK(rubble_world_removed(world, ids, 8, &count));
    assert(count == 1 && ids[0] == found);
    REFUSED(STALE, rubble_world_object(world, found, &object), "gone");
    REFUSED(STALE, rubble_world_remove(world, 0), "gone");
    REFUSED(INPUT, rubble_world_remove(world, hill), "stands on");
    OK(rubble_world_remove_building(world, table));
    OK(rubble_world_remove(world, hill));
    OK(rubble_world_set_tier(world, "LOW"));
    OK(rubble_world_govern(world, 0.01f));
    REFUSED(INPUT, rubble_world_govern(world, -1), "`seconds`");
    OK(rubble_world_validate(world));

    uint64_t hash, again;
    OK(rubble_world_save_bytes(world, NULL, 0, &count));
    uint8_t *bytes = malloc(count);
    OK(rubble_world_save_bytes(world, bytes, count, NULL));
    REFUSED(READ, rubble_world_load_bytes(NULL, bytes, count - 1, &other), "cut short");
    OK(rubble_world_load_bytes(NULL, bytes, count, &other));
    OK(rubble_world_state_hash(world, &hash));
    OK(rubble_world_state_hash(other, &again));
    assert(hash == again);
    REFUSED(WRITE, rubble_world_save(world, "no/such/folder"), "no/such");
    REFUSED(READ, rubble_world_load(NULL, "no/such/file", &(RubbleWorld *){0}), "no/such");
    REFUSED(INPUT, rubble_world_save_replay(world, "unrecorded"), "record");

    static char json[1 << 16];
    OK(rubble_world_report(other, json, sizeof json, NULL));
    assert(strstr(json, "\"tier\":\"low\""));

    add_a_house_from_another_thread();
    hang_walk_and_ram();
    free(bytes);
    rubble_world_free(other);
    rubble_world_free(world);
    rubble_world_free(NULL);
    REFUSED(STALE, rubble_sender_send(sender, add_crate, NULL), "gone");
    rubble_sender_free(sender);
    rubble_settings_free(settings);
    puts("done");
    return 0;
}
