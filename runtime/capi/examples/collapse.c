// Brings a building down from C, saves it in mid-fall, and plays the recording again. docs/c.md says how to build it.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "rubble.h"

#define CAPACITY 4096

#define TRY(call)                                                  \
    if ((call) != RUBBLE_STATUS_OK) {                              \
        fprintf(stderr, "%s: %s\n", #call, rubble_last_error());   \
        return EXIT_FAILURE;                                       \
    }

static RubbleObject objects[CAPACITY];
static RubbleEvent events[CAPACITY];

int main(void) {
    RubbleSettings *settings = rubble_settings_new();
    TRY(rubble_settings_tier(settings, "medium"));
    TRY(rubble_settings_set(settings, "record", 1));
    RubbleWorld *world;
    TRY(rubble_world_new(settings, NULL, &world));

    RubbleBuilding office = {.bays = {2, 1}, .bay_m = {6, 6}, .storeys = 4, .storey_m = 3.5f, .design_utilization = 0.5f};
    TRY(rubble_world_add_building(world, &office, NULL));
    TRY(rubble_world_charge(world, (RubbleVec3){6, 1.5f, 0}, 7, 20, 0.5f));

    int members_down = 0;
    for (int frame = 0; frame < 900; frame++) {
        float between;
        size_t count;
        TRY(rubble_world_advance(world, 1.0f / 90, &between));
        // A game would upload the meshes of rubble_world_added, and drop those of rubble_world_removed.
        TRY(rubble_world_moved(world, between, objects, CAPACITY, &count));
        TRY(rubble_world_events(world, events, CAPACITY, &count));
        for (size_t at = 0; at < count && at < CAPACITY; at++) {
            members_down += events[at].kind == RUBBLE_EVENT_KIND_DETACH;
        }
        if (frame == 120) {
            TRY(rubble_world_save(world, "collapse.save"));
        }
    }

    RubbleCounts counts;
    RubbleHit top;
    TRY(rubble_world_counts(world, &counts));
    TRY(rubble_world_raycast(world, (RubbleVec3){6, 50, 0}, (RubbleVec3){0, -1, 0}, INFINITY, 0, &top));
    printf("%d members down, %d pieces of rubble, %.1f m deep\n", members_down, (int)(counts.loose + counts.frozen), top.point.y);

    RubbleWorld *again;
    int64_t first_difference;
    TRY(rubble_world_save_replay(world, "collapse.replay"));
    TRY(rubble_world_replay(NULL, "collapse.replay", &first_difference, &again));
    printf("the replay %s\n", first_difference < 0 ? "is the same" : "differs");

    rubble_world_free(again);
    rubble_world_free(world);
    rubble_settings_free(settings);
    return EXIT_SUCCESS;
}
