//! Cooks the nodes of a model into the members of one building.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use glam::{Mat3, Mat4, Vec3};
use rubble_sim::geometry::{BoxCast, Convex, Plane};
use serde::{Deserialize, Serialize};

use crate::chunk::Chunk;
use crate::model::{Bounds, quoted};
use crate::overlap::Space;
use crate::render::{Art, ArtNode};
use crate::shape::{Shape, Shaper};
use crate::{Checked, MOST_ITEMS, MOST_MEMBERS, Model, check_count, proxies};

/// A model's tolerances are at most this share of its size.
const COARSEST_SHARE: f32 = 0.01;
/// Nothing thinner collides well. What is thinner is drawn out to this, and keeps its mass.
const THINNEST_M: f32 = 0.004;
/// A chunk that is smaller than this every way, or than a quarter of it in two, is left out. A miniature keeps smaller
/// ones.
const CRUMB_M: f32 = 0.04;
/// How many of a node's triangles are measured against the members.
const SAMPLES: usize = 64;
/// The share of the progress that is made once every mesh has been cut up.
const SHAPED: f32 = 0.8;

/// What cooking needs to know of a material.
#[derive(Clone, Copy, Debug)]
pub struct Substance {
    /// Materials with the same number are alike.
    pub kind: usize,
    /// How thick a face of it is made, if that has no inside.
    pub sheet_m: f32,
    /// Where parts overlap, the one of the lowest rank keeps the place; then the largest.
    pub rank: u8,
}

/// How to cook a model.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Metres to one of the model's units.
    pub scale: f32,
    /// The thickness of the walls that are left of thick parts.
    pub hollow_m: Option<f32>,
    /// What a material of the file is, by its name if it has one.
    pub substance: &'a dyn Fn(Option<&str>) -> Substance,
}

/// A model as convex members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cooked {
    /// The members are given about this point of the model, where floats are finest.
    pub origin: Vec3,
    /// In the order of the file.
    pub nodes: Vec<CookedNode>,
    /// What was changed or left out, a sentence each.
    pub notes: Vec<String>,
    /// The artist's meshes, unless they were dropped.
    pub art: Option<Art>,
}

/// What was made of a node that has a mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CookedNode {
    /// Its name.
    pub name: String,
    /// The largest first.
    pub members: Vec<CookedMember>,
    /// Whether they never fail.
    pub unbreakable: bool,
    /// Whether a gas line runs along the first.
    pub gas_line: bool,
    /// The furthest that the members stand out from its mesh or fall short of it.
    pub shape_error_m: f32,
    /// The volume of its material, once sheets have thickness and blocks are hollow.
    pub volume_m3: f32,
    /// How much of that other members have.
    pub overlap_m3: f32,
}

/// A convex member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CookedMember {
    /// Its corners.
    pub vertices: Vec<Vec3>,
    /// For each face, its number of corners and then their vertices, anticlockwise from outside.
    pub faces: Vec<u8>,
    /// The file's name for its material.
    pub material: Option<String>,
    /// The share of its volume that is material.
    pub fill: f32,
    /// In place of its material's mass.
    pub mass_kg: Option<f64>,
}

/// What copies of a mesh share: its index, the material that their nodes give, and their rounded transform.
type CopyKey<'a> = (usize, Option<&'a str>, [i64; 12]);

struct Cook<'a> {
    model: &'a Model,
    options: Options<'a>,
    /// By the model's materials.
    substances: Vec<Substance>,
    origin: Vec3,
    coarsest_m: f32,
    /// Copies of a mesh that are only moved or turned about the upright are cut up once.
    shapes: HashMap<CopyKey<'a>, Rc<Shape>>,
    triangles: usize,
}

/// Cooks `nodes` of a model, telling `progress` how far it has come, from 0 to 1.
pub fn cook(model: &Model, nodes: &[usize], options: Options<'_>, progress: &mut dyn FnMut(f32)) -> Checked<Cooked> {
    let (bounds, proxies, mut notes) = (model.bounds(options.scale), proxies::by_node(model), model.notes.clone());
    let is_own = |node: &usize| proxies::subject(&model.nodes[*node].name).is_none() || proxies.contains_key(node);
    let mut nodes: Vec<usize> =
        nodes.iter().copied().filter(|&node| model.nodes[node].mesh.is_some()).filter(is_own).collect();
    nodes.retain(|&node| {
        let own = &model.nodes[node];
        let why = if own.extras.ignore { "it is marked `ignore`" } else { "its mesh has no triangles" };
        notes.extend(bounds[node].is_none().then(|| format!("{} is left out: {why}", quoted(&own.name))));
        bounds[node].is_some()
    });
    let used: Vec<usize> =
        nodes.iter().flat_map(|node| proxies.get(node).into_iter().flatten().chain([node])).copied().collect();
    model.check_reach(&used, &bounds)?;
    let whole = Bounds::round(nodes.iter().filter_map(|&node| bounds[node]));
    let substances = model.materials.iter().map(|name| (options.substance)(Some(name))).collect();
    let (origin, coarsest_m) = (whole.center().round(), COARSEST_SHARE * whole.size().max_element());
    let mut cook = Cook { model, options, substances, origin, coarsest_m, shapes: HashMap::new(), triangles: 0 };

    // Each part with its place in the order of precedence, and its owner.
    let (mut parts, mut made, mut count) = (Vec::new(), Vec::new(), 0);
    for (owner, &node) in nodes.iter().enumerate() {
        let (shape, placed) = match proxies.get(&node) {
            Some(proxies) => cook.of_proxies(node, proxies),
            None => cook.of_mesh(node)?,
        };
        count += placed.iter().map(Vec::len).sum::<usize>();
        check_count("members", count, MOST_MEMBERS)?;
        for chunks in placed.into_iter().filter(|chunks| !chunks.is_empty()) {
            let rank = cook.substance(node, chunks[0].material).rank;
            parts.push((rank, chunks.iter().map(|chunk| chunk.volume_m3).sum::<f32>(), owner, chunks));
        }
        made.push(cook.describe(node, &shape, proxies.get(&node).map(Vec::len), &mut notes));
        progress(SHAPED * (owner + 1) as f32 / nodes.len() as f32);
    }
    parts.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let mut space = Space::default();
    for (_, _, owner, chunks) in parts {
        made[owner].overlap_m3 += chunks.into_iter().map(|chunk| space.add(owner, chunk)).sum::<f32>();
        if space.is_tangled() {
            return Err("its parts lie in each other, hundreds deep".to_owned());
        }
    }
    progress((SHAPED + 1.0) / 2.0);

    let mut chunks: Vec<(usize, Chunk)> =
        space.chunks.iter().filter_map(|(owner, chunk)| Some((*owner, cook.viable(chunk)?))).collect();
    chunks.sort_by(|a, b| b.1.volume_m3.total_cmp(&a.1.volume_m3));
    let mass_of = |owner: usize| model.nodes[nodes[owner]].extras.mass_kg;
    let mut weighed_m3 = BTreeMap::<usize, f64>::new();
    for (owner, chunk) in &chunks {
        mass_of(*owner)
            .into_iter()
            .for_each(|(giver, _)| *weighed_m3.entry(giver).or_default() += f64::from(chunk.solid_m3()));
    }
    for (owner, chunk) in chunks {
        let (vertices, faces) = chunk.polytope.parts();
        let mass_kg = mass_of(owner).map(|(giver, kg)| kg * f64::from(chunk.solid_m3()) / weighed_m3[&giver]);
        let material = cook.material(nodes[owner], chunk.material).map(str::to_owned);
        made[owner].members.push(CookedMember { vertices, faces, material, fill: chunk.fill, mass_kg });
    }
    for (made, &node) in made.iter_mut().zip(&nodes) {
        made.shape_error_m = made.shape_error_m.max(cook.shortfall_m(node, &space));
        let why = if made.overlap_m3 > made.volume_m3 / 2.0 {
            "it lies inside other parts"
        } else {
            "it is too small, or has no area"
        };
        notes.extend(made.members.is_empty().then(|| format!("{} is left out: {why}", quoted(&made.name))));
    }
    let art = cook.art(&nodes, &made, &mut notes);
    made.retain(|node| !node.members.is_empty());
    if made.is_empty() {
        return Err(["nothing in it is large enough to be a member".to_owned()]
            .into_iter()
            .chain(notes.into_iter().take(10))
            .collect::<Vec<_>>()
            .join("\n"));
    }
    progress(1.0);
    Ok(Cooked { origin, nodes: made, notes, art })
}

/// Parts a linear map into a rotation and the stretch, shear and mirroring that come before it.
fn rotation_and_stretch(linear: Mat3) -> (Mat3, Mat3) {
    let x = linear.x_axis.normalize_or(Vec3::X);
    let y = linear.y_axis.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
    let rotation = Mat3::from_cols(x, y, x.cross(y));
    (rotation, rotation.transpose() * linear)
}

impl<'a> Cook<'a> {
    /// The name of a material on a node.
    fn material(&self, node: usize, index: Option<u32>) -> Option<&'a str> {
        let own = || index.map(|index| self.model.materials[index as usize].as_str()).filter(|name| !name.is_empty());
        self.model.nodes[node].extras.material.as_deref().or_else(own)
    }

    fn substance(&self, node: usize, index: Option<u32>) -> Substance {
        match (&self.model.nodes[node].extras.material, index) {
            (None, Some(index)) => self.substances[index as usize],
            (name, _) => (self.options.substance)(name.as_deref()),
        }
    }

    /// The shape of a node's mesh, and its parts where the node puts them.
    fn of_mesh(&mut self, node: usize) -> Checked<(Rc<Shape>, Vec<Vec<Chunk>>)> {
        let (own, scale) = (&self.model.nodes[node], self.options.scale);
        let (mesh, (rotation, stretch)) =
            (own.mesh.unwrap_or_default(), rotation_and_stretch(Mat3::from_mat4(own.transform) * scale));
        let (triangles, up) = (&self.model.meshes[mesh].triangles, rotation.transpose() * Vec3::Y);
        let numbers =
            [stretch.x_axis, stretch.y_axis, stretch.z_axis].map(|axis| axis / stretch.x_axis.length().max(1e-30));
        let mut key = [0; 12];
        let values = numbers.iter().chain([&up]).flat_map(|vector| vector.to_array());
        key.iter_mut().zip(values).for_each(|(slot, value)| *slot = (value * 1e5).round() as i64);
        key[0] = (f64::from(stretch.x_axis.length()).ln() * 1e5).round() as i64;
        let (key, corner) = ((mesh, own.extras.material.as_deref(), key), triangles[0].0[0]);
        if !self.shapes.contains_key(&key) {
            self.triangles += triangles.len();
            check_count("triangles at different scales", self.triangles, MOST_ITEMS)?;
            let (kinds, plain) = (|index: u32| self.substance(node, Some(index)).kind, self.substance(node, None));
            let sheet_m = |index: Option<u32>| index.map_or(plain, |_| self.substance(node, index)).sheet_m;
            let shaper = Shaper {
                up,
                coarsest_m: self.coarsest_m,
                hollow_m: self.options.hollow_m,
                sheet_m: &sheet_m,
                kind: &kinds,
            };
            let order = if stretch.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            let stretched = triangles
                .iter()
                .map(|(corners, material)| (order.map(|at| stretch * (corners[at] - corner)), *material));
            let shape = Rc::new(shaper.shape(stretched));
            self.shapes.insert(key, shape);
        }
        let (shape, offset) = (self.shapes[&key].clone(), own.transform.transform_point3(corner) * scale - self.origin);
        let place = |chunk: &Chunk| chunk.reshaped(chunk.polytope.clone().map(|point| rotation * point + offset));
        let placed = shape.parts.iter().map(|chunks| chunks.iter().map(place).collect()).collect();
        Ok((shape, placed))
    }

    /// A node's shape and chunks, from the hull of each of its proxies, in the material that most of its own mesh has.
    fn of_proxies(&self, node: usize, proxies: &[usize]) -> (Rc<Shape>, Vec<Vec<Chunk>>) {
        let mut areas = BTreeMap::<u32, f32>::new();
        for &([a, b, c], material) in
            self.model.nodes[node].mesh.iter().flat_map(|&mesh| &self.model.meshes[mesh].triangles)
        {
            material
                .into_iter()
                .for_each(|material| *areas.entry(material).or_default() += (b - a).cross(c - a).length());
        }
        let material = areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(material, _)| material);
        // One mesh may hold several hulls.
        let parts = proxies.iter().flat_map(|&proxy| {
            let triangles = self
                .model
                .triangles(proxy, self.options.scale)
                .map(|corners| (corners.map(|at| at - self.origin), None));
            crate::surface::Surface::weld(triangles).parts()
        });
        let placed: Vec<Vec<Chunk>> =
            parts.filter_map(|part| Some(vec![Chunk { material, ..Chunk::hull(&part.vertices)? }])).collect();
        (Rc::new(Shape { volume_m3: placed.iter().flatten().map(Chunk::solid_m3).sum(), ..Shape::default() }), placed)
    }

    /// A node with no members yet. What was done to it goes into `notes`.
    fn describe(&self, node: usize, shape: &Shape, proxies: Option<usize>, notes: &mut Vec<String>) -> CookedNode {
        let crate::Node { name, extras, .. } = &self.model.nodes[node];
        let parts = |count: u32| format!("{count} part{}", if count == 1 { "" } else { "s" });
        let wall_m = self.options.hollow_m.unwrap_or_default();
        let said = [
            proxies.map(|count| format!("has the shape of its collision proxies ({count})")),
            (shape.capped > 0).then(|| format!("is open: the holes in {} were capped", parts(shape.capped))),
            (shape.thickened > 0)
                .then(|| format!("has faces with no inside: {} became sheets", parts(shape.thickened))),
            (shape.hollowed > 0).then(|| format!("was hollowed: {} became walls of {wall_m} m", parts(shape.hollowed))),
            shape.block_m.filter(|_| extras.mass_kg.is_none()).map(|thickness_m| {
                format!(
                    "is a solid block {thickness_m:.1} m thick: if it should be hollow, set `hollow_m` or `--hollow`"
                )
            }),
        ];
        notes.extend(said.into_iter().flatten().map(|said| format!("{} {said}", quoted(name))));
        CookedNode {
            name: name.clone(),
            members: Vec::new(),
            unbreakable: extras.unbreakable,
            gas_line: extras.gas_line,
            shape_error_m: shape.error_m,
            volume_m3: shape.volume_m3,
            overlap_m3: 0.0,
        }
    }

    /// The meshes of `nodes`, given what was `made` of each, unless they have too many triangles.
    fn art(&self, nodes: &[usize], made: &[CookedNode], notes: &mut Vec<String>) -> Option<Art> {
        let (scale, mut kept) = (self.options.scale, 0..);
        let place = Mat4::from_translation(-self.origin) * Mat4::from_scale(Vec3::splat(scale));
        let placed = |(&node, made): (&usize, &CookedNode)| {
            let own = &self.model.nodes[node];
            let cooked = if made.members.is_empty() { None } else { kept.next() };
            let mesh = self.model.meshes[own.mesh?].art.clone();
            Some(ArtNode { index: own.index, mesh, transform: place * own.transform, cooked })
        };
        let nodes = nodes.iter().zip(made).filter_map(placed).collect();
        let art = Art { nodes, palette: self.model.palette.clone(), scale };
        let fits = check_count("triangles", art.triangles(), Art::MOST_TRIANGLES);
        fits.map_err(|cause| notes.push(format!("it is drawn as plain members: {cause}"))).ok().map(|()| art)
    }

    /// A chunk as it can be a member, unless it is a crumb.
    fn viable(&self, chunk: &Chunk) -> Option<Chunk> {
        let (crumb_m, (normal, thickness_m)) = (CRUMB_M.min(self.coarsest_m).max(2.0 * THINNEST_M), chunk.thinnest());
        let is_crumb = chunk.bounds.size().max_element() < crumb_m
            || (thickness_m < crumb_m / 4.0 && chunk.breadth_m() < crumb_m / 4.0);
        let stretch = Some((THINNEST_M / thickness_m).max(1.0)).filter(|stretch| !is_crumb && *stretch < 20.0)?;
        let (center, middle) = (chunk.polytope.mass_properties().center, |center: Vec3| Plane::through(center, normal));
        let thickened =
            chunk.polytope.clone().map(|point| point + normal * middle(center).height(point) * (stretch - 1.0));
        let sound = Some(thickened).filter(|shape| shape.is_solid() && shape.is_convex())?;
        Convex::new(sound.clone().map(|point| point - center)).ok()?;
        Some(Chunk { fill: chunk.fill / stretch, ..chunk.reshaped(sound) })
    }

    /// About the furthest that a node's mesh lies outside all chunks.
    fn shortfall_m(&self, node: usize, space: &Space) -> f32 {
        const FURTHEST_M: f32 = 1.0;
        let (own, scale) = (&self.model.nodes[node], self.options.scale);
        let triangles = own.mesh.map_or(&[][..], |mesh| &self.model.meshes[mesh].triangles);
        let distance_m = |(corners, _): &([Vec3; 3], Option<u32>)| {
            let point = own.transform.transform_point3(corners.iter().sum::<Vec3>() / 3.0) * scale - self.origin;
            let within = |reach_m: f32| {
                let near = space.near(&BoxCast::around(point, Vec3::splat(reach_m))).into_iter();
                near.map(|index| space.chunks[index].1.height_m(point))
                    .reduce(f32::min)
                    .filter(|&found_m| found_m <= reach_m)
            };
            within(0.01).or_else(|| within(FURTHEST_M)).unwrap_or(FURTHEST_M)
        };
        triangles.iter().step_by(triangles.len().div_ceil(SAMPLES).max(1)).map(distance_m).fold(0.0, f32::max)
    }
}
