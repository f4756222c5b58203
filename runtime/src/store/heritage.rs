//! Saves and restores what passes to fragments: lineages, meshes, the game's data and its attachments.

use std::collections::BTreeMap;
use std::sync::Arc;

use rubble_import::render::Skin;
use rubble_sim::ShapeKey;
use rubble_sim::pieces::Rubble;
use rubble_sim::structure::Structure;

use super::models::{ModelTables, find};
use super::restore::{polytope, pose};
use super::{capture, v2};
use crate::ObjectId;
use crate::apply::Applier;
use crate::heritage::{Ancestor, Descent, Heritage, Skinned};
use crate::limits::{Checked, require};
use crate::spec::unit;

pub(super) fn capture_ancestors(
    heritage: &Heritage,
    structure: &Structure,
    rubble: &Rubble,
    models: &mut ModelTables,
) -> Vec<v2::Ancestor> {
    let by_id: BTreeMap<ObjectId, &Arc<Ancestor>> = (rubble.id.iter())
        .filter_map(|&id| {
            let ancestor = heritage.ancestors[id.slot as usize].as_ref()?;
            Some((heritage.descent(ShapeKey::Piece(id), structure).source.0, ancestor))
        })
        .collect();
    let stored = |(id, own): (ObjectId, &Arc<Ancestor>)| {
        let model = own.model.as_ref().map(|(skin, member)| (models.index(skin.cooked()), *member));
        v2::Ancestor { id, polytope: own.polytope.parts(), pose: capture::pose(own.pose), model }
    };
    by_id.into_iter().map(stored).collect()
}

pub(super) fn restore(save: &v2::Save, applier: &mut Applier<'_>) -> Checked {
    let Applier { journal, structure, rubble, .. } = applier;
    let skins = save.models.live()?.into_iter().map(|cooked| Skin::new(cooked).map(Arc::new));
    let skins: Vec<Arc<Skin>> = skins.collect::<Option<_>>().ok_or("a model has no meshes")?;
    for (building, added) in save.base.buildings.iter().zip(&save.buildings) {
        let (Some((model, turn)), Some(&(first, _))) = (added.model, added.nodes.first()) else { continue };
        let skinned = Skinned::new(find(&skins, model, "model")?, unit(turn), first);
        require(skinned.members.end as usize <= building.members.len(), || {
            format!("the model of `{}` has more members than that", building.name)
        })?;
        journal.heritage.skins.insert(building.index, skinned);
    }
    let ancestor = |stored: &v2::Ancestor| {
        let model = stored.model.map(|(model, member)| find(&skins, model, "model").map(|skin| (skin, member)));
        let (polytope, model) = (polytope(&stored.polytope)?, model.transpose()?);
        Ok((stored.id, Arc::new(Ancestor { polytope, pose: pose(stored.pose), model })))
    };
    let ancestors: BTreeMap<ObjectId, Arc<Ancestor>> = save.ancestors.iter().map(ancestor).collect::<Checked<_>>()?;
    let descent = |(placements, unshrink): ([v2::Placement; 2], _)| -> Checked<_> {
        let [parent, source] = placements.map(|(id, at)| (id, pose(at)));
        let ancestor = ancestors.get(&source.0).ok_or_else(|| format!("the ancestor {:?} has no shape", source.0))?;
        Ok((Descent { parent: Some(parent), source, data: 0, unshrink }, ancestor.clone()))
    };
    for (&id, traits) in rubble.id.iter().zip(&save.pieces) {
        journal.heritage.admit(id, traits.lineage.map(descent).transpose()?);
    }
    let is_there = |id: ObjectId| structure.object_body(id.key(), rubble).is_some();
    for &(id, data) in &save.user_data {
        // A member that is gone keeps its data for what holes have left of it.
        let is_known = is_there(id) || id.key().member().is_some_and(|member| structure.find(member).is_some());
        require(is_known, || format!("{id:?} has data, and is not there"))?;
        journal.heritage.set_data(id, data);
    }
    for &(id, (to, at)) in &save.attachments {
        require(is_there(to), || format!("{to:?} has an attachment, and is not there"))?;
        journal.heritage.attach(id, to, pose(at));
    }
    journal.heritage.last_attachment = save.last_attachment;
    Ok(())
}
