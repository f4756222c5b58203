//! Makes a building's members, and names them: its frame's, then its model's, then the rest.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec3;
use rubble_import::render::Skin;
use rubble_import::{Cooked, CookedMember};
use rubble_rigid::Pose;
use rubble_sim::Material;
use rubble_sim::geometry::{Cuboid, Polytope};
use rubble_sim::structure::{Member, Role};

use crate::Building;
use crate::heritage::Skinned;
use crate::limits::{self, Checked, require};
use crate::names::MemberNames;
use crate::spec::{Materials, blame, unit};

/// A member that smooths over hollows has only its material's share of its strength, unless it is fuller than this.
const FULL: f32 = 0.9;
/// PhysX moves nothing lighter.
const LEAST_KG: f64 = 0.001;

/// What a world has to know of a building's members, besides their shapes.
pub(crate) struct Parts {
    pub(crate) names: MemberNames,
    /// The single members that have names, which the report follows.
    pub(crate) own_names: Vec<(u32, String)>,
    /// The members that may have gas lines, with the chance of that.
    pub(crate) gas_shares: Vec<(u32, f32)>,
    /// The unturned box round them in the world.
    pub(crate) bounds: Cuboid,
    /// Its model, if that has kept its meshes.
    pub(crate) skinned: Option<Skinned>,
}

/// The names of the members of a building's frame and of its cooked model.
pub(crate) fn member_names(spec: &Building) -> Checked<MemberNames> {
    let (mut names, mut count) = (MemberNames::default(), 0);
    let mut nodes = Vec::new();
    let mut push = |name: Option<&str>| {
        count += 1;
        require(names.push(name), || format!("the name `{}` is used twice", name.unwrap_or_default())).map(|()| count)
    };
    for part in spec.frame.iter().flat_map(|frame| frame.frame(Material::CONCRETE).parts()) {
        push(Some(&part.name()))?;
    }
    let cooked = spec.cooked_model().map_or(&[][..], |cooked| &cooked.nodes);
    let taken: HashSet<&str> = cooked.iter().map(|node| node.name.as_str()).collect();
    for node in cooked {
        let first = push(Some(&node.name))? - 1;
        for index in 1..node.members.len() {
            push(Some(&*format!("{}/{index}", node.name)).filter(|name| !taken.contains(name)))?;
        }
        nodes.push(first..first + node.members.len() as u32);
    }
    spec.nodes.iter().try_for_each(|body| push(body.name.as_deref()).map(drop))?;
    names.nodes = nodes;
    Ok(names)
}

/// The member in a building that is turned by `turn`.
fn cooked_member(cooked: &Cooked, own: &CookedMember, turn: Pose, material: Material) -> Checked<Member> {
    let polytope = Polytope::from_parts(own.vertices.clone(), own.faces.clone()).ok_or("it encloses nothing")?;
    limits::check("its size", polytope.size().max_element(), &(0.0..=*limits::SIZE_M.end()))?;
    // Fitted about its own centre, where floats are finest.
    let center = polytope.mass_properties().center;
    let member = Member::convex(&polytope.map(|point| turn.rotation * (point - center)), material)?;
    require(member.shape.half.z >= 1e-4, || "it is flat".to_owned())?;
    Ok(Member {
        shape: member.shape.within(Pose::at(turn.rotation * (cooked.origin + center))),
        kg: own.mass_kg.unwrap_or(member.kg * f64::from(own.fill)).max(LEAST_KG),
        sizing: if own.fill < FULL { own.fill } else { 1.0 },
        detailed: true,
        ..member
    })
}

impl Parts {
    pub(super) fn of(spec: &Building, materials: &Materials) -> Checked<(Vec<Member>, Self)> {
        let turn = Pose { position: Vec3::ZERO, rotation: unit(spec.rotation) };
        let (mut members, mut gas_shares, mut own_names) =
            (Vec::with_capacity(spec.member_count()), Vec::new(), Vec::new());
        let mut add = |member: Member, gas_share: f32| {
            gas_shares.extend((gas_share > 0.0).then_some((members.len() as u32, gas_share)));
            members.push(member);
            members.len() as u32 - 1
        };
        if let Some(frame) = &spec.frame {
            let (walls, concrete) =
                (materials.named(frame.walls.as_ref().map(|walls| &*walls.0))?, materials.named(None)?);
            for part in frame.frame(walls).parts() {
                let material = if matches!(part.role, Role::WallX | Role::WallZ) { walls } else { concrete };
                let gas_share = if matches!(part.role, Role::BeamX | Role::BeamZ) { frame.gas_lines } else { 0.0 };
                add(Member::new(part.shape.within(turn), material), gas_share);
            }
        }
        spec.materials.iter().try_for_each(|(_, ours)| materials.named(Some(ours)).map(drop))?;
        let (fallback, mut known) = (materials.named(spec.material.as_deref())?, HashMap::new());
        let mut in_model = |name: &Option<String>| {
            let find = || name.as_ref().and_then(|name| spec.material_in_model(name, materials)).unwrap_or(fallback);
            *known.entry(name.clone()).or_insert_with(find)
        };
        for (cooked, node) in
            spec.cooked_model().into_iter().flat_map(|cooked| cooked.nodes.iter().map(move |node| (cooked, node)))
        {
            for (index, own) in node.members.iter().enumerate() {
                let member = cooked_member(cooked, own, turn, in_model(&own.material));
                let member = member.map_err(|cause| format!("a member of node `{}`: {cause}", node.name))?;
                add(Member { breakable: !node.unbreakable, ..member }, f32::from(node.gas_line && index == 0));
            }
        }
        let mut seen = HashSet::new();
        for (index, body) in spec.nodes.iter().chain(&spec.members).enumerate() {
            let is_node = index < spec.nodes.len();
            let material = match &body.material {
                Some(own) if !is_node => materials.named(Some(own)),
                own => Ok(in_model(own)),
            };
            let member = material.and_then(|material| body.member(turn, material));
            let at = add(member.map_err(|cause| blame(index, body, &cause))?, body.gas_line.into());
            if let Some(name) = body.name.as_ref().filter(|_| !is_node) {
                require(seen.insert(name), || format!("the name `{name}` is used twice"))?;
                own_names.push((at, name.clone()));
            }
        }
        let (low, high) = members.iter().map(Member::outline).fold((Vec3::MAX, Vec3::MIN), |(low, high), shape| {
            (low.min(shape.pose.position - shape.bounds()), high.max(shape.pose.position + shape.bounds()))
        });
        let bounds = Cuboid::upright(spec.origin + low.midpoint(high), high - low);
        let (names, skin) = (member_names(spec)?, spec.cooked_model().cloned().and_then(Skin::new));
        let skinned = skin.map(|skin| Skinned::new(Arc::new(skin), turn.rotation, names.nodes[0].start));
        Ok((members, Self { names, own_names, gas_shares, bounds, skinned }))
    }
}
