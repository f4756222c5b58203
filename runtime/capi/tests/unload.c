// Loads the library, runs a world on three threads and unloads it, 100 times, as an editor that reloads plug-ins would.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "rubble.h"

#define CHECK(claim)                                              \
    if (!(claim)) {                                               \
        fprintf(stderr, "line %d: %s\n", __LINE__, #claim);       \
        exit(EXIT_FAILURE);                                       \
    }

#define FIND(name)                                                \
    __typeof__(name) *name;                                       \
    CHECK(*(void **)&name = dlsym(library, #name))

static void *library;

static void load(void) {
    library = dlopen(getenv("LIBRARY"), RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
    }
    CHECK(library);
}

static void *run(void *unused) {
    FIND(rubble_settings_new);
    FIND(rubble_settings_set);
    FIND(rubble_settings_free);
    FIND(rubble_world_new);
    FIND(rubble_world_charge);
    FIND(rubble_world_step);
    FIND(rubble_world_counts);
    FIND(rubble_world_free);
    RubbleSettings *settings = rubble_settings_new();
    RubbleWorld *world;
    RubbleCounts counts;
    CHECK(!rubble_settings_set(settings, "threads", 3) && !rubble_world_new(settings, "two-bay-office", &world));
    CHECK(!rubble_world_charge(world, (RubbleVec3){6, 2, 3}, 8, 15, 0));
    for (int step = 0; step < 5; step++) {
        CHECK(!rubble_world_step(world));
    }
    CHECK(!rubble_world_counts(world, &counts) && counts.loose > 10);
    rubble_world_free(world);
    rubble_settings_free(settings);
    return unused;
}

static void *run_and_unload(void *unused) {
    run(unused);
    CHECK(!dlclose(library));
    return unused;
}

static long resident_pages(void) {
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%ld %ld", &size, &resident) == 2 && !fclose(file));
    return resident;
}

int main(void) {
    long early = 0;
    for (int round = 0; round < 100; round++) {
        // First on threads that end before the library is closed, then on ones that end after, then on this one.
        pthread_t thread;
        load();
        if (round < 80) {
            CHECK(!pthread_create(&thread, NULL, round < 60 ? run : run_and_unload, NULL) && !pthread_join(thread, NULL));
            CHECK(round >= 60 || !dlclose(library));
        } else {
            run_and_unload(NULL);
        }
        early = round == 20 ? resident_pages() : early;
    }
    printf("%ld\n", resident_pages() - early);
    return EXIT_SUCCESS;
}
