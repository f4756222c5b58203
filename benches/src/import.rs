//! Preparing artists' models, and adding what was prepared.

use std::time::Instant;

use glam::{Vec3, vec3};
use rubble::{Building, Site, Tier};
use serde_json::json;

use crate::results::Row;
use crate::times::percentile;
use crate::{Bench, Outcome};

const HOUSE: &[u8] = include_bytes!("../../runtime/scenes/house.glb");
const REPEATS: usize = 5;
/// How many steps after an addition are looked at.
const STEPS: usize = 30;
/// The sides of the round tower and its rings, coarse and with ten times the triangles.
const FINENESS: [(u32, u32); 2] = [(100, 50), (250, 200)];

/// The median time of some work, and what it last gave.
fn timed<T>(mut work: impl FnMut() -> Outcome<T>) -> Outcome<(f64, T)> {
    let (mut times_ms, mut made) = (Vec::new(), work()?);
    for _ in 0..REPEATS {
        drop(made);
        let start = Instant::now();
        made = work()?;
        times_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok((percentile(&times_ms, 0.5), made))
}

/// From a file's bytes to a building that is ready to be added: the time, and the members.
fn prepare(site: &Site, bytes: &[u8]) -> Outcome<(f64, usize)> {
    let (ms, prepared) = timed(|| Ok(site.prepare(&Building::from_gltf_bytes(bytes)?, |_| {})?))?;
    Ok((ms, prepared.preparation().nodes.iter().map(|node| node.members.len()).sum()))
}

/// A `.glb` of a hollow tower with a waist, as one mesh, and its number of triangles.
fn round_tower((sides, rings): (u32, u32)) -> (Vec<u8>, u32) {
    let point = |side: u32, ring: u32| {
        // Up the outside, and down the inside.
        let ring = ring % (2 * rings + 2);
        let (height, inset_m) = if ring <= rings { (ring, 0.0) } else { (2 * rings + 1 - ring, 0.5) };
        let (height, angle) =
            (height as f32 / rings as f32, std::f32::consts::TAU * (side % sides) as f32 / sides as f32);
        let radius_m = 3.0 - inset_m - 0.4 * (std::f32::consts::PI * height).sin();
        vec3(radius_m * angle.cos(), 20.0 * height, -radius_m * angle.sin())
    };
    let quad =
        |side: u32, ring: u32| [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(a, b)| point(side + a, ring + b));
    let corners: Vec<Vec3> =
        (0..sides).flat_map(|side| (0..2 * rings + 2).flat_map(move |ring| quad(side, ring))).collect();
    let numbers: Vec<u8> = corners.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    let text = json!({
        "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }], "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": corners.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": numbers.len() }], "buffers": [{ "byteLength": numbers.len() }],
    })
    .to_string();
    let [whole, json, binary] =
        [28 + text.len() + numbers.len(), text.len(), numbers.len()].map(|bytes| (bytes as u32).to_le_bytes());
    (
        [b"glTF\x02\0\0\0", &whole[..], &json, b"JSON", text.as_bytes(), &binary, b"BIN\0", &numbers].concat(),
        corners.len() as u32 / 3,
    )
}

/// The worst step, with the addition itself counted in the first, when a tower comes into a world in which a block
/// falls.
fn hitch(bench: &mut Bench<'_>) -> Outcome<Row> {
    let (tower, mut worst_r, mut members) = (Building::frame([5, 5], [6.0; 2], 83, 3.5).gas_lines(0.1), Vec::new(), 0);
    for _ in 0..REPEATS {
        let mut world = bench.world(Tier::LOW).empty()?;
        world.add_piece(&rubble::Body::cuboid([1.0; 3]).at([-50.0, 500.0, 0.0]))?;
        let prepared = world.site().prepare(&tower, |_| {})?;
        world.step()?;
        let start = Instant::now();
        world.add_prepared(prepared)?;
        let adding_ms = start.elapsed().as_secs_f64() * 1e3;
        let mut steps = bench.unit.time(&mut world, STEPS, |_| Ok(()))?;
        steps.steps_r[0] *= 1.0 + adding_ms / steps.times.steps_ms[0];
        worst_r.push(percentile(&steps.steps_r, 1.0));
        members = world.report().members.standing;
    }
    let row =
        Row::new("import: the worst step as a prepared building is added".to_owned(), percentile(&worst_r, 0.5), "R");
    Ok(row
        .at_most(0.5)
        .detail(format!("{members} members standing; at most {:.2} R in {REPEATS} worlds", percentile(&worst_r, 1.0))))
}

/// The time that it takes to refuse a frame that is a few times too large, and one with nearly the most members.
fn refusals(site: &Site) -> Outcome<Row> {
    let mut times_ms = Vec::new();
    for (bays, storeys) in [(30, 30), (100, 12)] {
        let frame = Building::frame([bays; 2], [6.0; 2], storeys, 3.5);
        times_ms
            .push(timed(|| site.prepare(&frame, |_| {}).err().ok_or_else(|| "a huge frame was accepted".into()))?.0);
    }
    let row = Row::new("import: refusing a load graph that is too large".to_owned(), percentile(&times_ms, 1.0), "ms");
    Ok(row.at_most(1000.0).detail(format!("{times_ms:.0?} ms for 30 x 30 x 30 and 100 x 100 x 12 bays")))
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let site = bench.world(Tier::HIGH).empty()?.site();
    let (ms, members) = prepare(&site, HOUSE)?;
    bench.note(
        Row::new("import: preparing the house".to_owned(), ms / bench.unit.ms, "R")
            .at_most(50.0)
            .detail(format!("{ms:.1} ms; {members} members")),
    );

    let [(coarse, few), (fine, many)] = FINENESS.map(round_tower);
    let (coarse, fine) = (prepare(&site, &coarse)?, prepare(&site, &fine)?);
    let detail = format!(
        "{many} triangles in {:.0} ms and {} members, against {few} in {:.0} ms and {}",
        fine.0, fine.1, coarse.0, coarse.1
    );
    bench.note(
        Row::new("import: ten times the triangles".to_owned(), fine.0 / coarse.0, "x").at_most(13.0).detail(detail),
    );
    for row in [hitch(bench)?, refusals(&site)?] {
        bench.note(row);
    }
    Ok(())
}
