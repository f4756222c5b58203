//! Which members have gas lines, and when those go off. Each draw depends only on the seed and the member.

use crate::{MemberId, Purpose, Rules, ShapeKey, random, steps};

/// Whether a member has a gas line, if a `share` of those like it do.
pub fn has_line(id: MemberId, share: f32, seed: u64) -> bool {
    random(seed, Purpose::GasRoute, ShapeKey::Member(id).tag()).f32() < share
}

/// How many steps after its member detaches a gas line goes off, if it does.
pub fn ignition_delay_steps(id: MemberId, seed: u64, rules: &Rules) -> Option<u64> {
    let mut random = random(seed, Purpose::GasIgnition, ShapeKey::Member(id).tag());
    (random.f32() < rules.gas_chance).then(|| 1 + steps(random.f32() * rules.gas_delay_s))
}
