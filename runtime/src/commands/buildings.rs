//! Adds buildings to the world, and takes them away.

use rubble_sim::change::Change;
use rubble_sim::pieces::ledger::Fate;
use rubble_sim::statics::LoadGraphs;
use rubble_sim::structure::Building;
use rubble_sim::{MemberId, Place, ShapeKey, gas};

use crate::apply::{Applier, Done};
use crate::entities::{Entities, GasLines, Watched};
use crate::journal::Journal;
use crate::limits::{self, Checked, require};
use crate::names::NameOwner;
use crate::prepare::Design;
use crate::{BuildingId, Error, ObjectId};

/// Adds a prepared building, under its own name if it has one.
pub(crate) fn add(
    own_name: Option<&str>,
    design: Design,
    applier: &mut Applier<'_>,
    entities: &mut Entities,
    loads: &mut LoadGraphs,
) -> Result<BuildingId, Error> {
    let index = applier.structure.buildings.next_index();
    let mut name = own_name.map_or_else(|| format!("building{index}"), str::to_owned);
    while own_name.is_none() && entities.names.owner(&name).is_some() {
        name.push('_');
    }
    check_room_for(&name, &design, applier, entities).map_err(Error::Input)?;

    let Design { building, mut graph, floating, parts, preparation } = design;
    if entities.names.may_clash(&name) {
        parts.names.within(&name).for_each(|name| entities.free_name(&name));
    }
    entities.name(&name, NameOwner::Building(index));
    entities.names.members.insert(index, parts.names);
    applier.journal.heritage.skins.extend(parts.skinned.map(|skinned| (index, skinned)));
    let id = |member: u32| MemberId { building: index, index: member };
    for (member, name) in &parts.own_names {
        entities.name(name, NameOwner::Shape(ShapeKey::Member(id(*member))));
    }
    let piped =
        parts.gas_shares.iter().filter(|&&(member, share)| gas::has_line(id(member), share, applier.config.seed));
    let watched = Watched(parts.own_names.iter().map(|&(member, _)| member).collect());
    entities.add_building(index, preparation, GasLines(piped.map(|&(member, _)| member).collect()), watched);
    building.members.iter().for_each(|member| applier.journal.totals.ledgers.mass.created += member.kg);
    applier.journal.feed.added.extend((0..building.members.len() as u32).map(|member| ObjectId::member(id(member))));
    add_members(index, building, applier, entities);
    applier.add_standing_bodies(index)?;
    graph.begin_at(applier.config.step);
    loads.graphs.insert(index, graph);
    applier.changes.extend(floating.into_iter().map(|members| Change::Detach { building: index, members, from: None }));
    Ok(BuildingId(index))
}

/// Checks all that can stop a prepared building from being added under `name`.
fn check_room_for(
    name: &str,
    Design { building, parts, .. }: &Design,
    applier: &Applier<'_>,
    entities: &Entities,
) -> Checked {
    let (structure, check_free) = (&applier.structure, |name: &str| entities.check_free(Some(name), applier.rubble));
    limits::check_count("buildings so far", structure.buildings.next_index() as usize + 1, limits::BUILDINGS)?;
    limits::check_count("members", structure.member_count + building.members.len(), limits::MEMBERS)?;
    check_free(name)?;
    if entities.names.may_clash(name) {
        parts.names.within(name).try_for_each(|name| check_free(&name))?;
    }
    parts.own_names.iter().try_for_each(|(_, own)| {
        let ending = own.strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
        let is_generated = ending.is_some_and(|ending| parts.names.member(ending).is_some());
        require(own != name && !is_generated, || format!("the name `{own}` is used twice")).and(check_free(own))
    })
}

/// Enters a building that has no bodies and no load graph yet.
pub(crate) fn add_members(index: u32, building: Building, applier: &mut Applier<'_>, entities: &mut Entities) {
    building.members.iter().for_each(|member| entities.materials.note_use(&member.material));
    applier.supports.applied_loads.add_building(index, building.members.len());
    mark_regions(&building, applier.journal);
    applier.structure.add(index, building);
}

/// Notes for navmeshes that what stands of a building comes or goes.
fn mark_regions(building: &Building, journal: &mut Journal) {
    building
        .standing_bounds()
        .into_iter()
        .for_each(|bounds| journal.feed.regions.add(bounds.pose.position, bounds.half));
}

/// Takes away what stands of a building, and its sections. Its fragments stay.
pub(super) fn remove(index: u32, applier: &mut Applier<'_>, entities: &mut Entities, loads: &mut LoadGraphs) -> Done {
    mark_regions(&applier.structure.buildings[index], applier.journal);
    applier.journal.heritage.data.retain(|id, _| id.building() != Some(BuildingId(index)));
    let count = applier.structure.buildings[index].members.len();
    for id in (0..count as u32).map(|member| MemberId { building: index, index: member }) {
        let member = applier.structure.member_mut(id);
        match member.place {
            Place::Section(piece) => applier.apply(Change::End(piece, Fate::Removed))?,
            Place::Standing => {
                applier.journal.totals.ledgers.mass.removed += member.kg;
                applier.journal.feed.removed.push(ObjectId::member(id));
                member.body.take().into_iter().for_each(|body| applier.physics.scene.remove(body));
                applier.supports.remove_part(ShapeKey::Member(id));
            }
            Place::Gone => {}
        }
        entities.names.forget(NameOwner::Shape(ShapeKey::Member(id)));
    }
    let sensors = applier.structure.buildings[index].cells.all.iter().filter_map(|cell| cell.body);
    sensors.for_each(|body| applier.physics.scene.remove(body));
    entities.remove_building(index);
    applier.journal.heritage.skins.remove(&index);
    applier.structure.remove(index);
    applier.supports.applied_loads.remove_building(index);
    loads.remove(index);
    Ok(())
}
