// Rubble for C. cbindgen writes this file: see runtime/capi/tests/c.rs.
//
// - Every pointer is null or valid, and text is UTF-8 that ends in a zero. Rubble keeps no pointer past the call.
// - A result that you do not want may be given a null pointer.
// - A list is written into your array. `count` gets its whole length, though only `capacity` items are written.
// - Start a structure that you pass in from zeros: a zero field means the default. `reserved` is room to grow.
// - One thread at a time may change a world; while none does, any number may read it.
// - Later releases add kinds of events, objects and states. Pass over those that you do not know.

#ifndef RUBBLE_H
#define RUBBLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Buildings, their rubble, and the threads that simulate them.
typedef struct RubbleWorld RubbleWorld;

// Every collision layer. Those from bit 8 up are the game's own.
#define RUBBLE_LAYERS_ALL 4294967295

// The layer of members.
#define RUBBLE_LAYER_MEMBERS 1

// The layer of rubble.
#define RUBBLE_LAYER_PIECES 2

// The layer that props start in.
#define RUBBLE_LAYER_PROPS 4

// The layer that obstacles start in.
#define RUBBLE_LAYER_OBSTACLES 8

// The layer that movers start in.
#define RUBBLE_LAYER_MOVERS 16

// The layer that terrain starts in.
#define RUBBLE_LAYER_TERRAIN 32

// Keeps two points within `length_m`.
#define RUBBLE_JOINT_ROPE 0

// Lets two things turn about an axis through the first point.
#define RUBBLE_JOINT_HINGE 1

// Holds two things as they are, at the first point.
#define RUBBLE_JOINT_FIXED 2

// The reinforcement across a break in concrete. A game cannot add one.
#define RUBBLE_JOINT_BARS 3

// A bend in metal. A game cannot add one.
#define RUBBLE_JOINT_FOLD 4

// Strengthens what the intact building overloads, and ties on the parts that touch nothing.
#define RUBBLE_REINFORCE 8

// Lets go of the model's own triangles, which a server has no use for.
#define RUBBLE_NO_MESHES 16

// A box of the full extents `size`.
#define RUBBLE_SHAPE_BOX 0

// An upright capsule, `size.x` across and `size.y` from tip to tip.
#define RUBBLE_SHAPE_CAPSULE 1

// The convex hull of `points`.
#define RUBBLE_SHAPE_HULL 2

// A prop that can break.
#define RUBBLE_BREAKABLE 1

// A piece or a building that cannot.
#define RUBBLE_UNBREAKABLE 2

// A member that has a gas line.
#define RUBBLE_GAS_LINE 4

// How a call went. After any but `OK`, `rubble_last_error` says why.
typedef enum RubbleStatus {
  // It was done.
  RUBBLE_STATUS_OK = 0,
  // An argument was refused, and nothing changed.
  RUBBLE_STATUS_INPUT = 1,
  // An id names something that is gone.
  RUBBLE_STATUS_STALE = 2,
  // A scene, a model, a save or a replay is missing or damaged.
  RUBBLE_STATUS_READ = 3,
  // A file could not be written.
  RUBBLE_STATUS_WRITE = 4,
  // Rubble, PhysX or the system failed. A world that failed can only be freed.
  RUBBLE_STATUS_INTERNAL = 5,
} RubbleStatus;

// A step's events come in this order. Each says which fields of a `RubbleEvent` it fills in.
typedef enum RubbleEventKind {
  RUBBLE_EVENT_KIND_OTHER,
  // A member stopped standing: `object`, `point`.
  RUBBLE_EVENT_KIND_DETACH,
  // Something broke: `object`, `point`, `material`, and its fragments as `count`.
  RUBBLE_EVENT_KIND_FRACTURE,
  // Two things met: `object`, `other`, `point`, the force on `object` as `vector`, their closing speed as
  // `amount`, `material` and `other_material`.
  RUBBLE_EVENT_KIND_IMPACT,
  // A fragment was crushed: `object`, `point`.
  RUBBLE_EVENT_KIND_CRUSH,
  // Chips and dust: `point`, `material`, their velocity as `vector` and their mass as `amount`.
  RUBBLE_EVENT_KIND_DUST,
  // `object` came to rest.
  RUBBLE_EVENT_KIND_FREEZE,
  // `object` came loose.
  RUBBLE_EVENT_KIND_THAW,
  // `object` was past the safety limit.
  RUBBLE_EVENT_KIND_RETIRE,
  // `point`, `cause`, the reach as `amount`, and an eruption's pieces as `count`.
  RUBBLE_EVENT_KIND_EXPLOSION,
  // A member came near to failing: `object`, `point`, and its utilization as `amount`.
  RUBBLE_EVENT_KIND_CREAK,
  // A member's load was too much: `object`, the rubble's weight on it as `amount`, and a `count` of 1 if it was
  // struck.
  RUBBLE_EVENT_KIND_OVERLOAD,
  // `object` left the world or became non-finite.
  RUBBLE_EVENT_KIND_LOST,
  // A projectile struck `object` at `point`: its `material`, its normal there as `vector`, a `count` of 1 if the
  // projectile came out on the far side, and the projectile's tag as `other`.
  RUBBLE_EVENT_KIND_CHIP,
  // A projectile's flight ended at `point`: the distance as `amount`, a `count` of 1 if something stopped it, and its tag
  // as `other`.
  RUBBLE_EVENT_KIND_SHOT,
  // The member `object` fell alone and unbroken, and became the piece `other`.
  RUBBLE_EVENT_KIND_SEPARATE,
  // What the attachment `other` was on has gone. It is now on `object`, or is gone too if that is zero.
  RUBBLE_EVENT_KIND_REATTACH,
  // A member yielded, and left the bars that are the joint `other`.
  RUBBLE_EVENT_KIND_YIELD,
  // The joint `other` broke, or lost an end.
  RUBBLE_EVENT_KIND_JOINT_BREAK,
  // The mover `object` had the impulse `vector`. `point` is the moment of that about its position.
  RUBBLE_EVENT_KIND_RECOIL,
  // The mover `object` has the force `amount` on it, which is more than its strength.
  RUBBLE_EVENT_KIND_MOVER_CRUSH,
} RubbleEventKind;

// What set off an explosion.
typedef enum RubbleCause {
  RUBBLE_CAUSE_OTHER,
  RUBBLE_CAUSE_CHARGE,
  RUBBLE_CAUSE_BLAST,
  RUBBLE_CAUSE_GAS_LINE,
  // Show it as a gas line; it pushes nothing.
  RUBBLE_CAUSE_ERUPTION,
} RubbleCause;

// What an object is.
typedef enum RubbleKind {
  RUBBLE_KIND_OTHER,
  RUBBLE_KIND_MEMBER,
  RUBBLE_KIND_PIECE,
  RUBBLE_KIND_PROP,
  RUBBLE_KIND_OBSTACLE,
  RUBBLE_KIND_MOVER,
  RUBBLE_KIND_TERRAIN,
} RubbleKind;

// Whether and why an object stays where it is.
typedef enum RubbleState {
  RUBBLE_STATE_OTHER,
  RUBBLE_STATE_STANDING,
  RUBBLE_STATE_LOOSE,
  RUBBLE_STATE_FROZEN,
  RUBBLE_STATE_FIXTURE,
} RubbleState;

// What has become of a bond.
typedef enum RubbleBondState {
  RUBBLE_BOND_STATE_OTHER,
  RUBBLE_BOND_STATE_WHOLE,
  RUBBLE_BOND_STATE_CRACKED,
  RUBBLE_BOND_STATE_YIELDED,
  RUBBLE_BOND_STATE_BROKEN,
} RubbleBondState;

// A building that is ready to be added.
typedef struct RubblePrepared RubblePrepared;

// One mesh for drawing, which is cut when it is first read. It needs nothing more of its world.
typedef struct RubbleRenderMesh RubbleRenderMesh;

// Queues commands for a world. Any number of threads may use one at once, and it may outlive its world.
typedef struct RubbleSender RubbleSender;

// The settings of worlds that are yet to be made. Wherever these are asked for, null gives the defaults.
typedef struct RubbleSettings RubbleSettings;

// A world's materials and ground at one moment. Any number of threads may prepare buildings with it at once.
typedef struct RubbleSite RubbleSite;

// How a character walks.
typedef struct RubbleGait {
  // The highest step that it takes.
  float step_m;
  // The steepest slope that it stands on.
  float slope_deg;
  // The layers that it passes through.
  uint32_t ignored_layers;
  uint32_t reserved[5];
} RubbleGait;

// A point or a vector, in SI units, with y up.
typedef struct RubbleVec3 {
  float x;
  float y;
  float z;
} RubbleVec3;

// What a character stands on.
typedef struct RubbleStance {
  // Zero for the flat ground, or in the air.
  uint64_t ground;
  struct RubbleVec3 normal;
  bool grounded;
  uint64_t reserved[3];
} RubbleStance;

// Where a ray or a sweep first met something.
typedef struct RubbleHit {
  // Zero for the flat ground.
  uint64_t object;
  struct RubbleVec3 point;
  struct RubbleVec3 normal;
  // Zero if it began inside.
  float distance_m;
  // Whether it met anything at all.
  bool met;
  uint64_t reserved[3];
} RubbleHit;

// A rotation. All zeros are taken for none.
typedef struct RubbleQuat {
  float x;
  float y;
  float z;
  float w;
} RubbleQuat;

// Text from C, or null.
typedef const char *RubbleText;

// A convex shape somewhere. What does not apply where it is used is ignored.
typedef struct RubbleBody {
  // One of `RUBBLE_SHAPE_`.
  uint32_t shape;
  // Any of `RUBBLE_BREAKABLE`, `RUBBLE_UNBREAKABLE` and `RUBBLE_GAS_LINE`.
  uint32_t flags;
  struct RubbleVec3 size;
  struct RubbleVec3 position;
  struct RubbleQuat rotation;
  struct RubbleVec3 velocity;
  // In place of the material's. For a mover, the weight that it puts on floors.
  float mass_kg;
  const struct RubbleVec3 *points;
  size_t point_count;
  RubbleText material;
  RubbleText name;
  uint64_t reserved[6];
} RubbleBody;

// How far a body is inside something.
typedef struct RubblePenetration {
  // Zero for the flat ground.
  uint64_t object;
  // The shortest way out.
  struct RubbleVec3 normal;
  float depth_m;
  uint64_t reserved[2];
} RubblePenetration;

// What something is made of. Here a zero is taken as it is, and not for a default.
typedef struct RubbleMaterial {
  float density_kg_m3;
  float young_pa;
  float compressive_pa;
  float tensile_pa;
  float shear_pa;
  float friction;
  uint64_t reserved[4];
} RubbleMaterial;

// A frame if `storeys` is above zero, or else the model `gltf` if there is one; and any `members`.
typedef struct RubbleBuilding {
  RubbleText name;
  struct RubbleVec3 origin;
  struct RubbleQuat rotation;
  // Sizes each member so that the intact building runs at this share of its capacity.
  float design_utilization;
  // Zero, or `RUBBLE_UNBREAKABLE`.
  uint32_t flags;
  uint32_t storeys;
  float storey_m;
  // Along x and z.
  uint32_t bays[2];
  float bay_m[2];
  // The share of a frame's beams that have one.
  float gas_lines;
  // The material of a frame's walls, if it is to have any.
  RubbleText walls;
  // The path of a `.gltf`, `.glb` or cooked file.
  RubbleText gltf;
  // The material of members that name none, and of a model's whose material is not known.
  RubbleText material;
  const struct RubbleBody *members;
  size_t member_count;
  uint64_t reserved[6];
} RubbleBuilding;

// Something that happened. The fields that its kind does not use are zero.
typedef struct RubbleEvent {
  enum RubbleEventKind kind;
  enum RubbleCause cause;
  uint64_t object;
  // Zero for the flat ground.
  uint64_t other;
  struct RubbleVec3 point;
  struct RubbleVec3 vector;
  float amount;
  uint32_t count;
  uint32_t material;
  uint32_t other_material;
  uint32_t reserved[4];
} RubbleEvent;

// An unturned box in the world.
typedef struct RubbleRegion {
  struct RubbleVec3 low;
  struct RubbleVec3 high;
  uint32_t reserved[2];
} RubbleRegion;

// Something that can be drawn.
typedef struct RubbleObject {
  uint64_t id;
  // The building that it is a member of, or zero.
  uint64_t building;
  enum RubbleKind kind;
  enum RubbleState state;
  // Where the origin of its mesh is.
  struct RubbleVec3 position;
  struct RubbleQuat rotation;
  struct RubbleVec3 velocity;
  uint32_t material;
  float mass_kg;
  uint64_t reserved[3];
} RubbleObject;

// A joint that is yet to be added. Its points and its axis are in the world.
typedef struct RubbleJoint {
  // Zero for the world.
  uint64_t objects[2];
  // One of `RUBBLE_JOINT_`.
  uint32_t kind;
  struct RubbleVec3 points[2];
  struct RubbleVec3 axis;
  // A rope's. The default is the distance between its points.
  float length_m;
  // The force and the moment that break it. By default none does.
  float strength_n;
  float strength_nm;
  uint32_t reserved[7];
} RubbleJoint;

// A joint as it is now.
typedef struct RubbleJointState {
  uint64_t id;
  // Zero for the world.
  uint64_t objects[2];
  // One of `RUBBLE_JOINT_`.
  uint32_t kind;
  struct RubbleVec3 points[2];
  // At each end, a hinge's axis or the direction of the row of bars.
  struct RubbleVec3 axes[2];
  // Of a rope, or of the row of bars.
  float length_m;
  // On its first end.
  struct RubbleVec3 force_n;
  uint32_t reserved[7];
} RubbleJointState;

// Where a member was built against another, or on the ground.
typedef struct RubbleBond {
  // Zero for the ground.
  uint64_t other;
  struct RubbleVec3 center;
  enum RubbleBondState state;
  uint64_t reserved[2];
} RubbleBond;

// A place and a turn in the frame of an object, which may be gone.
typedef struct RubblePlacement {
  uint64_t object;
  struct RubbleVec3 position;
  struct RubbleQuat rotation;
  uint32_t reserved[3];
} RubblePlacement;

// Where an object came from.
typedef struct RubbleLineage {
  // What it came out of, and its pose in that. The object is zero if it has no parent.
  struct RubblePlacement parent;
  // Its first ancestor, or else itself, and its pose in that.
  struct RubblePlacement source;
  // The building that its source is or was a member of, or zero.
  uint64_t building;
  // The index of the node of that building's model which its source was made of, or -1.
  int64_t node;
  uint64_t reserved[4];
} RubbleLineage;

// Where a building's model stands.
typedef struct RubbleOriginal {
  // Whether all that was made of it still stands whole. If not, or if there is no model, all else is zero.
  bool is_untouched;
  // Where the model's origin is.
  struct RubbleVec3 position;
  struct RubbleQuat rotation;
  // Metres to one of the file's units.
  float scale;
  uint32_t reserved[7];
} RubbleOriginal;

// The vertices and the indices of a mesh, with glTF's conventions. They stay valid until it is freed.
typedef struct RubbleMeshData {
  size_t vertex_count;
  // Three numbers to a vertex, in the object's frame.
  const float *positions;
  // Three to a vertex.
  const float *normals;
  // Four to a vertex: the last is the sign of the bitangent.
  const float *tangents;
  // Two to a vertex: the artist's on the artist's faces, and in metres on all others.
  const float *uvs;
  // Two to a vertex, or null.
  const float *second_uvs;
  // Four to a vertex, linear, or null.
  const float *colors;
  size_t index_count;
  // Three to a triangle, anticlockwise from outside.
  const uint32_t *indices;
  uint64_t reserved[7];
} RubbleMeshData;

// The triangles of a mesh that have one material.
typedef struct RubbleSubmesh {
  size_t first_index;
  size_t index_count;
  // The index of their material in the glTF file. It is -1 if they are not an artist's faces, or have none.
  int64_t slot;
  // The name of that, or an empty one. It stays valid until the mesh is freed.
  const char *slot_name;
  // What the object is made of.
  uint32_t material;
  // Whether they were inside the material until a cut opened it.
  bool is_cut;
  uint64_t reserved[3];
} RubbleSubmesh;

// Has a material of a model be one of the world's, whatever its name suggests.
typedef struct RubbleMaterialMap {
  RubbleText in_model;
  RubbleText material;
} RubbleMaterialMap;

// How to take a building's model.
typedef struct RubbleModel {
  // A `.glb` file, a `.gltf` that holds its own buffers, or a file from `rubble cook`, in place of the building's
  // `gltf`.
  const uint8_t *bytes;
  size_t byte_count;
  // Metres to one of its units.
  float scale;
  // Makes shells with walls of this thickness of its solid blocks.
  float hollow_m;
  // Takes only this node and those under it.
  RubbleText node;
  const struct RubbleMaterialMap *materials;
  size_t material_count;
  // Any of `RUBBLE_REINFORCE` and `RUBBLE_NO_MESHES`.
  uint32_t flags;
  uint64_t reserved[6];
} RubbleModel;

// Is told how far a piece of work has come, from 0 to 1.
typedef void (*RubbleProgress)(float share, void *user);

// The forces on a member under the loads that rest on it.
typedef struct RubbleLoads {
  // The share of its capacity in use. Above 1 it fails.
  float utilization;
  // The weight of the rubble and the movers on it.
  float outside_load_n;
  // The most that there has been, impacts included.
  float peak_outside_load_n;
  float ground_reaction_n;
  float ground_moment_nm;
  // Tension is positive.
  float axial_n;
  float shear_n;
  float moment_nm;
  uint64_t reserved[4];
} RubbleLoads;

// A world's steps, and where every piece went: `created` is the sum of the fields after it.
typedef struct RubbleCounts {
  uint64_t steps;
  uint64_t created;
  uint64_t loose;
  uint64_t frozen;
  uint64_t chipped;
  uint64_t consumed;
  uint64_t retired;
  uint64_t lost;
  uint64_t reserved[4];
} RubbleCounts;

// Is called once, on the thread that steps the world. It may do anything to the world but step or free it, and must
// not throw. If the world is freed first, it is never called.
typedef void (*RubbleCommand)(RubbleWorld *world, void *user);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Has a mover that has a mass ram standing members, and be crushed by more than `strength_n`.
enum RubbleStatus rubble_world_set_strength(RubbleWorld *world, uint64_t id, float strength_n);

// Makes a mover a character, or changes how it walks.
enum RubbleStatus rubble_world_set_gait(RubbleWorld *world, uint64_t id, const struct RubbleGait *gait);

// Has a character try to keep a level velocity over its ground. An upward part is a jump.
enum RubbleStatus rubble_world_walk(RubbleWorld *world, uint64_t id, struct RubbleVec3 velocity);

// What a character stands on.
enum RubbleStatus rubble_world_stance(const RubbleWorld *world, uint64_t id, struct RubbleStance *stance);

// Sets the velocity and the spin of a prop or of rubble. A mover takes the velocity alone.
enum RubbleStatus rubble_world_set_motion(RubbleWorld *world,
                                          uint64_t id,
                                          struct RubbleVec3 velocity,
                                          struct RubbleVec3 spin);

// An object's angular velocity, in radians a second.
enum RubbleStatus rubble_world_spin(const RubbleWorld *world, uint64_t id, struct RubbleVec3 *spin);

// Puts a prop, a mover, an obstacle or terrain in these layers, and in no others.
enum RubbleStatus rubble_world_set_layers(RubbleWorld *world, uint64_t id, uint32_t layers);

// The layers that an object is in.
enum RubbleStatus rubble_world_layers(const RubbleWorld *world, uint64_t id, uint32_t *layers);

// Gives the first thing that a ray meets, of the flat ground and the objects in `layers`.
enum RubbleStatus rubble_world_raycast_layers(const RubbleWorld *world,
                                              struct RubbleVec3 origin,
                                              struct RubbleVec3 direction,
                                              float reach_m,
                                              uint32_t layers,
                                              struct RubbleHit *hit);

// Gives the first thing that a moving body meets, of the flat ground and the objects in `layers`.
enum RubbleStatus rubble_world_sweep_layers(const RubbleWorld *world,
                                            const struct RubbleBody *body,
                                            struct RubbleVec3 direction,
                                            float reach_m,
                                            uint32_t layers,
                                            struct RubbleHit *hit);

// Lists all that a body is inside, of the flat ground and the objects in `layers`.
enum RubbleStatus rubble_world_penetrations(const RubbleWorld *world,
                                            const struct RubbleBody *body,
                                            uint32_t layers,
                                            struct RubblePenetration *found,
                                            size_t capacity,
                                            size_t *count);

// Why the last call that failed on this thread did. It stays valid until the next one fails.
const char *rubble_last_error(void);

// Adds a material, or changes one that nothing has been made of.
enum RubbleStatus rubble_world_define_material(RubbleWorld *world,
                                               RubbleText name,
                                               const struct RubbleMaterial *material,
                                               uint32_t *index);

// Adds a building: bonds its members, anchors them and works out its loads.
enum RubbleStatus rubble_world_add_building(RubbleWorld *world, const struct RubbleBuilding *building, uint64_t *id);

// Quietly takes away all that is left of a building's members. The pieces that it made stay.
enum RubbleStatus rubble_world_remove_building(RubbleWorld *world, uint64_t building);

// Adds a grid of heights, in rows of `columns` along x. Only buildings that are added later are anchored on it.
enum RubbleStatus rubble_world_add_heightfield(RubbleWorld *world,
                                               const float *heights,
                                               uint32_t columns,
                                               uint32_t rows,
                                               float cell_x_m,
                                               float cell_z_m,
                                               struct RubbleVec3 position,
                                               RubbleText material,
                                               uint64_t *id);

// Adds terrain of triangles, each three `indices` that run anticlockwise from the open side.
enum RubbleStatus rubble_world_add_mesh(RubbleWorld *world,
                                        const struct RubbleVec3 *vertices,
                                        size_t vertex_count,
                                        const uint32_t *indices,
                                        size_t triangle_count,
                                        struct RubbleVec3 position,
                                        RubbleText material,
                                        uint64_t *id);

// Adds something fixed that never breaks.
enum RubbleStatus rubble_world_add_obstacle(RubbleWorld *world, const struct RubbleBody *body, uint64_t *id);

// Adds a player or a vehicle, which goes where it is driven and pushes rubble aside.
enum RubbleStatus rubble_world_add_mover(RubbleWorld *world, const struct RubbleBody *body, uint64_t *id);

// Adds a piece of rubble.
enum RubbleStatus rubble_world_add_piece(RubbleWorld *world, const struct RubbleBody *body, uint64_t *id);

// Adds one of the game's own loose things, which is never retired.
enum RubbleStatus rubble_world_add_prop(RubbleWorld *world, const struct RubbleBody *body, uint64_t *id);

// Quietly takes an object away.
enum RubbleStatus rubble_world_remove(RubbleWorld *world, uint64_t object);

// Moves a mover there in the course of the next step or advance.
enum RubbleStatus rubble_world_drive(RubbleWorld *world,
                                     uint64_t mover,
                                     struct RubbleVec3 position,
                                     struct RubbleQuat rotation);

// Puts a mover, a prop or a piece there at once.
enum RubbleStatus rubble_world_teleport(RubbleWorld *world,
                                        uint64_t object,
                                        struct RubbleVec3 position,
                                        struct RubbleQuat rotation);

// Gives a prop or rubble an impulse at a point of the world.
enum RubbleStatus rubble_world_push(RubbleWorld *world,
                                    uint64_t object,
                                    struct RubbleVec3 impulse_n_s,
                                    struct RubbleVec3 point);

// Sets off a blast at the start of the next step.
enum RubbleStatus rubble_world_blast(RubbleWorld *world, struct RubbleVec3 center, float reach_m, float speed_m_s);

// Lays a charge, which destroys the members in its reach after `delay_s`.
enum RubbleStatus rubble_world_charge(RubbleWorld *world,
                                      struct RubbleVec3 center,
                                      float reach_m,
                                      float speed_m_s,
                                      float delay_s);

// Takes a `share` of their strength from the members in reach, and throws nothing.
enum RubbleStatus rubble_world_damage(RubbleWorld *world, struct RubbleVec3 center, float reach_m, float share);

// Fires a projectile at the start of the next step. A rifle's bullet has 840 m/s, 0.0095 kg and 0.00762 m. Its events
// carry `tag`.
enum RubbleStatus rubble_world_fire(RubbleWorld *world,
                                    struct RubbleVec3 origin,
                                    struct RubbleVec3 velocity,
                                    float mass_kg,
                                    float caliber_m,
                                    float reach_m,
                                    uint64_t tag);

// Says where players are looking, with up to 16 points. Rubble is finest there.
enum RubbleStatus rubble_world_set_focus(RubbleWorld *world, const struct RubbleVec3 *points, size_t count);

// Lists what happened in the last step or advance.
enum RubbleStatus rubble_world_events(const RubbleWorld *world,
                                      struct RubbleEvent *events,
                                      size_t capacity,
                                      size_t *count);

// Lists boxes round all that changed for a navmesh in it: what stands, what is frozen, obstacles and terrain.
enum RubbleStatus rubble_world_changed_regions(const RubbleWorld *world,
                                               struct RubbleRegion *regions,
                                               size_t capacity,
                                               size_t *count);

// Lists the objects that came to be in it. After the first, that is all that the world was made with.
enum RubbleStatus rubble_world_added(const RubbleWorld *world,
                                     struct RubbleObject *objects,
                                     size_t capacity,
                                     size_t *count);

// Lists the objects that are on the move or came to rest in it, posed for what `rubble_world_advance` gave as
// `between`.
enum RubbleStatus rubble_world_moved(const RubbleWorld *world,
                                     float between,
                                     struct RubbleObject *objects,
                                     size_t capacity,
                                     size_t *count);

// Lists the objects that ceased to be in it.
enum RubbleStatus rubble_world_removed(const RubbleWorld *world, uint64_t *ids, size_t capacity, size_t *count);

// Lists every object.
enum RubbleStatus rubble_world_objects(const RubbleWorld *world,
                                       struct RubbleObject *objects,
                                       size_t capacity,
                                       size_t *count);

// Gives an object as it is now.
enum RubbleStatus rubble_world_object(const RubbleWorld *world, uint64_t id, struct RubbleObject *object);

// Lists the corners of an object's triangles, three to each, anticlockwise from outside. They never change.
enum RubbleStatus rubble_world_mesh(const RubbleWorld *world,
                                    uint64_t id,
                                    struct RubbleVec3 *corners,
                                    size_t capacity,
                                    size_t *count);

// Gives the id of whatever has this name, or zero.
enum RubbleStatus rubble_world_find(const RubbleWorld *world, RubbleText name, uint64_t *id);

// Lists the name of the material that objects and events give as `index`, with its ending zero.
enum RubbleStatus rubble_world_material_name(const RubbleWorld *world,
                                             uint32_t index,
                                             char *name,
                                             size_t capacity,
                                             size_t *count);

// Joins two objects, or one and the world.
enum RubbleStatus rubble_world_add_joint(RubbleWorld *world, const struct RubbleJoint *joint, uint64_t *id);

// Quietly takes a joint away.
enum RubbleStatus rubble_world_remove_joint(RubbleWorld *world, uint64_t id);

// A joint as it is now.
enum RubbleStatus rubble_world_joint(const RubbleWorld *world, uint64_t id, struct RubbleJointState *joint);

// Lists every joint, the oldest first.
enum RubbleStatus rubble_world_joints(const RubbleWorld *world,
                                      struct RubbleJointState *joints,
                                      size_t capacity,
                                      size_t *count);

// Lists all the bonds that a member has had.
enum RubbleStatus rubble_world_bonds(const RubbleWorld *world,
                                     uint64_t id,
                                     struct RubbleBond *bonds,
                                     size_t capacity,
                                     size_t *count);

// Where an object came from.
enum RubbleStatus rubble_world_lineage(const RubbleWorld *world, uint64_t id, struct RubbleLineage *lineage);

// The name of an object, which is empty if it has none. A member keeps its name once it is gone. `count` includes the
// ending zero.
enum RubbleStatus rubble_world_name(const RubbleWorld *world, uint64_t id, char *name, size_t capacity, size_t *count);

// Gives an object 64 bits of the game's own. What it later breaks into starts with the same.
enum RubbleStatus rubble_world_set_user_data(RubbleWorld *world, uint64_t id, uint64_t data);

// An object's 64 bits, which are zero unless they were set on it or on an ancestor.
enum RubbleStatus rubble_world_user_data(const RubbleWorld *world, uint64_t id, uint64_t *data);

// Marks a place of the world on an object, for a decal or a lamp. The mark follows the fragment that it is on.
enum RubbleStatus rubble_world_attach(RubbleWorld *world,
                                      uint64_t id,
                                      struct RubbleVec3 position,
                                      struct RubbleQuat rotation,
                                      uint64_t *attachment);

// The object that an attachment is on now, and its pose in that.
enum RubbleStatus rubble_world_attachment(const RubbleWorld *world, uint64_t attachment, struct RubblePlacement *on);

// Forgets an attachment.
enum RubbleStatus rubble_world_remove_attachment(RubbleWorld *world, uint64_t attachment);

// Gives an object's mesh for drawing, not yet cut. It never changes.
enum RubbleStatus rubble_world_render_mesh(const RubbleWorld *world, uint64_t id, struct RubbleRenderMesh **mesh);

// Says whether a building can be drawn with its own model, in place of the members whose lineages have a node. If so,
// `mesh` gets all of that uncut, in metres from its origin, and `nodes` the indices of its nodes in the glTF file. If
// not, `mesh` gets null. Ask again when one of the building's members detaches.
enum RubbleStatus rubble_world_original(const RubbleWorld *world,
                                        uint64_t building,
                                        struct RubbleOriginal *original,
                                        struct RubbleRenderMesh **mesh,
                                        size_t *nodes,
                                        size_t capacity,
                                        size_t *count);

// Cuts a mesh on the calling thread, unless that was done, and gives its vertices and its submeshes.
enum RubbleStatus rubble_render_mesh_read(const struct RubbleRenderMesh *mesh,
                                          struct RubbleMeshData *data,
                                          struct RubbleSubmesh *submeshes,
                                          size_t capacity,
                                          size_t *count);

// Frees a mesh.
void rubble_render_mesh_free(struct RubbleRenderMesh *mesh);

// Gives what other threads need in order to prepare buildings for a world.
enum RubbleStatus rubble_world_site(const RubbleWorld *world, struct RubbleSite **site);

// Frees a site.
void rubble_site_free(struct RubbleSite *site);

// Does the slow work of adding a building, on the calling thread. `model` and `progress` may be null.
enum RubbleStatus rubble_site_prepare(const struct RubbleSite *site,
                                      const struct RubbleBuilding *building,
                                      const struct RubbleModel *model,
                                      RubbleProgress progress,
                                      void *user,
                                      struct RubblePrepared **prepared);

// Frees a prepared building that is not going to be added.
void rubble_prepared_free(struct RubblePrepared *prepared);

// Adds a prepared building within a small part of a frame. That frees it, even if it is refused.
enum RubbleStatus rubble_world_add_prepared(RubbleWorld *world, struct RubblePrepared *prepared, uint64_t *id);

// Lists the ids of all that has this name: for a model's node, every member that was made of it.
enum RubbleStatus rubble_world_find_all(const RubbleWorld *world,
                                        RubbleText name,
                                        uint64_t *ids,
                                        size_t capacity,
                                        size_t *count);

// Gives the first thing that a ray meets, passing through the object `ignored`.
enum RubbleStatus rubble_world_raycast(const RubbleWorld *world,
                                       struct RubbleVec3 origin,
                                       struct RubbleVec3 direction,
                                       float reach_m,
                                       uint64_t ignored,
                                       struct RubbleHit *hit);

// Finds the first thing that a body meets as it is moved along `direction`.
enum RubbleStatus rubble_world_sweep(const RubbleWorld *world,
                                     const struct RubbleBody *body,
                                     struct RubbleVec3 direction,
                                     float reach_m,
                                     uint64_t ignored,
                                     struct RubbleHit *hit);

// Lists the objects that a body overlaps.
enum RubbleStatus rubble_world_overlap(const RubbleWorld *world,
                                       const struct RubbleBody *body,
                                       uint64_t *ids,
                                       size_t capacity,
                                       size_t *count);

// Lists all the members that a building was built with, gone or not.
enum RubbleStatus rubble_world_members(const RubbleWorld *world,
                                       uint64_t building,
                                       uint64_t *ids,
                                       size_t capacity,
                                       size_t *count);

// Gives the loads on a member.
enum RubbleStatus rubble_world_member_loads(const RubbleWorld *world, uint64_t member, struct RubbleLoads *loads);

// Gives the world's counts. It is cheap enough for every frame.
enum RubbleStatus rubble_world_counts(const RubbleWorld *world, struct RubbleCounts *counts);

// The share of its strength that a member has lost to blasts, projectiles and `rubble_world_damage`.
enum RubbleStatus rubble_world_member_damage(const RubbleWorld *world, uint64_t id, float *damage);

// Whether an object is a light piece: one that Rubble moves itself, or that froze as such.
enum RubbleStatus rubble_world_is_light(const RubbleWorld *world, uint64_t id, bool *light);

// Makes a sender, to be freed with `rubble_sender_free`.
enum RubbleStatus rubble_world_sender(const RubbleWorld *world, struct RubbleSender **sender);

// Has `command` run at the start of the world's next step or advance. It never waits: a full queue refuses it.
enum RubbleStatus rubble_sender_send(const struct RubbleSender *sender, RubbleCommand command, void *user);

// Frees a sender. What it queued still runs.
void rubble_sender_free(struct RubbleSender *sender);

// The release, such as "0.1.0".
const char *rubble_version(void);

// The default settings, to be freed with `rubble_settings_free`.
struct RubbleSettings *rubble_settings_new(void);

// Frees settings. The worlds that were made with them go on.
void rubble_settings_free(struct RubbleSettings *settings);

// Starts from the tier "low", "medium" or "high". Set single budgets after this.
enum RubbleStatus rubble_settings_tier(struct RubbleSettings *settings, RubbleText name);

// Sets "threads", "seed" or "catch_up_steps"; "weight", "flat_ground", "eruptions" or "record" to 0 or 1; or any field
// of the rules or the tier.
enum RubbleStatus rubble_settings_set(struct RubbleSettings *settings, RubbleText name, double value);

// Makes a world from a scene file or a built-in scene, or with a null `scene` an empty one.
enum RubbleStatus rubble_world_new(const struct RubbleSettings *settings, RubbleText scene, RubbleWorld **world);

// Makes the world that was saved in a file.
enum RubbleStatus rubble_world_load(const struct RubbleSettings *settings, RubbleText path, RubbleWorld **world);

// Loads a world from the bytes that `rubble_world_save_bytes` gave.
enum RubbleStatus rubble_world_load_bytes(const struct RubbleSettings *settings,
                                          const uint8_t *bytes,
                                          size_t count,
                                          RubbleWorld **world);

// Plays a replay file to its end, and gives the world that it ends with. `first_difference` gets the first step that
// was not as recorded, or -1.
enum RubbleStatus rubble_world_replay(const struct RubbleSettings *settings,
                                      RubbleText path,
                                      int64_t *first_difference,
                                      RubbleWorld **world);

// Frees a world, and ends its threads.
void rubble_world_free(RubbleWorld *world);

// Runs one step of 1/60 s.
enum RubbleStatus rubble_world_step(RubbleWorld *world);

// Runs the steps that a frame of `seconds` makes due. `between` gets how far time has come toward the next, from 0 to
// 1.
enum RubbleStatus rubble_world_advance(RubbleWorld *world, float seconds, float *between);

// Changes the tier to "low", "medium" or "high".
enum RubbleStatus rubble_world_set_tier(RubbleWorld *world, RubbleText name);

// Lets a governor choose the tier that keeps steps within `seconds`, or with zero stops it.
enum RubbleStatus rubble_world_govern(RubbleWorld *world, float seconds);

// Writes a save, whole or not at all.
enum RubbleStatus rubble_world_save(const RubbleWorld *world, RubbleText path);

// Lists the bytes of a save.
enum RubbleStatus rubble_world_save_bytes(const RubbleWorld *world, uint8_t *bytes, size_t capacity, size_t *count);

// Writes what a world that was made with "record" has recorded so far.
enum RubbleStatus rubble_world_save_replay(const RubbleWorld *world, RubbleText path);

// Gives a digest of the world's state.
enum RubbleStatus rubble_world_state_hash(const RubbleWorld *world, uint64_t *hash);

// Checks every invariant, slowly.
enum RubbleStatus rubble_world_validate(const RubbleWorld *world);

// Lists the report of `rubble run --json`, with its ending zero.
enum RubbleStatus rubble_world_report(const RubbleWorld *world, char *json, size_t capacity, size_t *count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RUBBLE_H */
