// Puts each changed placement in its slot.

struct Placement { first: vec4<u32>, second: vec4<u32> }
struct Move { placement: Placement, slot: u32 }

@group(0) @binding(0) var<storage, read> moves: array<Move>;
@group(0) @binding(1) var<storage, read_write> placements: array<Placement>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&moves) {
        placements[moves[id.x].slot] = moves[id.x].placement;
    }
}
