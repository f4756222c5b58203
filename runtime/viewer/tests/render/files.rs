//! Rendering without a window.

use crate::support::*;

const CUBE: &str = "piece = [{ center = [0, 1, 0], size = [2, 2, 2] }]";

#[test]
fn a_picture_has_sky_sunlit_faces_and_shadow() {
    let Some(picture) = Picture::render("office.png", &["two-bay-office", "--at", "0"]) else { return };
    assert_eq!(picture.size, (400, 250));
    assert!(picture.count(|r, g, b| r > 150 && r >= g && g >= b) > 1500, "no sunlit concrete");
    assert!(picture.count(|r, g, _| r < 95 && g > r) > 1000, "no shadow on the ground");
    assert!(picture.pixels[0][2] > 200, "no sky");
}

#[test]
fn several_times_make_a_contact_sheet() {
    let Some(sheet) = Picture::render("sheet.png", &["two-bay-office", "--at", "0,0.1,0.2,0.3,0.4"]) else { return };
    assert_eq!(sheet.size, (1200, 500));
}

#[test]
fn the_state_view_turns_from_loose_to_frozen() {
    let scene = scene("state.toml", CUBE);
    let at = |seconds: &str| Picture::render("state.png", &[&scene, "--view", "state", "--at", seconds]);
    let (Some(loose), Some(frozen)) = (at("1"), at("3")) else { return };
    assert!(loose.orange() > frozen.orange() + 3000 && frozen.blue() > loose.blue() + 3000);
}

#[test]
fn the_heat_map_follows_the_loads() {
    let office = |design: &str| {
        let frame = "frame = { bays = [1, 1], bay_m = [6, 6], storeys = 1, storey_m = 3 }";
        let scene = scene("heat.toml", &format!("[[building]]\ndesign_utilization = {design}\n{frame}"));
        Picture::render("heat.png", &[&scene, "--view", "utilization", "--at", "0.1", "--pitch", "40"])
    };
    let (Some(cool), Some(hot)) = (office("0.02"), office("0.97")) else { return };
    assert!(cool.blue() > hot.blue() + 3000 && hot.orange() > cool.orange() + 3000);
}

#[test]
fn an_eruption_is_a_fireball_and_the_grid_counts_its_pieces() {
    let pieces: String = (0..16)
        .map(|i| {
            format!("{{ center = [{}, 1, {}], size = [0.3, 0.3, 0.3], velocity = [0, 12, 0] }},", 2 + i % 4, 2 + i / 4)
        })
        .collect();
    let scene = scene("eruption.toml", &format!("piece = [{pieces}]"));
    let with = |more: &[&str]| {
        Picture::render("eruption.png", &[&[&scene[..], "--at", "0.3", "--zoom", "0.35"], more].concat())
    };
    let (Some(fire), Some(bare), Some(grid)) =
        (with(&[]), with(&["--no-effects"]), with(&["--no-effects", "--view", "grid"]))
    else {
        return;
    };
    assert!(
        fire.orange() > 500 && bare.orange() == 0 && grid.orange() > 100,
        "{:?}",
        [fire, bare, grid].map(|picture| picture.orange())
    );
}

#[test]
fn a_gif_has_a_frame_for_each_tenth_of_a_second() {
    let path = scratch("fall.gif");
    let scene = scene("fall.toml", &CUBE.replace("[0, 1, 0]", "[0, 6, 0]"));
    if render(&[&scene, "--gif", path.to_str().unwrap(), "--seconds", "0.5", "--size", "160x100"]).is_some() {
        let decoder = gif::DecodeOptions::new().read_info(std::fs::File::open(path).unwrap()).unwrap();
        let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
        assert!(
            frames.len() == 6 && frames.iter().all(|frame| frame.delay == 10) && frames[4].buffer != frames[5].buffer
        );
    }
}

#[test]
fn a_frozen_field_takes_three_draw_calls_and_uploads_nothing() {
    let scene = scene(
        "field.toml",
        "heap = [{ count = 2000, center = [0, 1, 0], size = [150, 1, 150], piece_m = [0.3, 0.6] }]",
    );
    let Some(table) = render(&[&scene, "--bench", "--tier", "low"]) else { return };
    let rows: Vec<Vec<u64>> =
        table.lines().filter_map(|line| line.split_whitespace().map(|cell| cell.parse().ok()).collect()).collect();
    assert!(rows[0][4] > 0 && rows[0][4] <= 48 * rows[0][1], "{table}");
    assert_eq!(rows[5], [6, 0, 2000, 3, 0, 0, 0]);
}

#[test]
fn with_no_adapter_it_says_what_to_install_and_writes_nothing() {
    let path = scratch("never.png");
    let output = viewer()
        .args(["two-bay-office", "--at", "0", "--png"])
        .arg(&path)
        .env("WGPU_BACKEND", "webgpu")
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains(NO_ADAPTER) && message.contains("mesa-vulkan-drivers"),
        "{message}"
    );
    assert!(!path.exists());
}

#[test]
fn a_bad_scene_is_status_2() {
    let output = viewer().args([&scene("bad.toml", "sead = 1"), "--bench"]).output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("bad.toml:3"));
}

#[test]
fn a_model_has_its_textures_before_and_after_it_breaks_and_other_views_cover_them() {
    // Across a wall of one colour, few pixels differ from the next.
    let edges = |picture: &Picture| {
        let is_red = |pixel: [u8; 4]| pixel[0] > pixel[1].saturating_add(25) && pixel[1] < pixel[2].saturating_add(25);
        let pairs = picture.pixels.iter().zip(&picture.pixels[400..]);
        pairs.filter(|(a, b)| is_red(**a) && is_red(**b) && a[0].abs_diff(b[0]) > 5).count()
    };
    let at = |seconds: &str, view: &str| {
        Picture::render("textures.png", &["house", "--at", seconds, "--view", view, "--zoom", "2", "--no-effects"])
    };
    let (Some(whole), Some(holed), Some(state)) = (at("0", "materials"), at("1.05", "materials"), at("0", "state"))
    else {
        return;
    };
    assert!(edges(&whole) > 5000 && edges(&holed) > 5000 && edges(&state) == 0, "{}", edges(&whole));
}

#[test]
fn a_heightfield_too_large_for_one_buffer_is_drawn_whole() {
    let hill = |side: usize| {
        let rows: Vec<Vec<usize>> =
            (0..=side).map(|row| vec![if row * 10 >= side * 9 { 20 } else { 1 }; side + 1]).collect();
        let cell_m = 100.0 / side as f32;
        let scene = scene("field.toml", &format!("[[terrain]]\ncell_m = [{cell_m:?}, {cell_m:?}]\nheights = {rows:?}"));
        Picture::render("field.png", &[&scene, "--at", "0", "--pitch", "40", "--yaw", "150"])
    };
    // The second has 311 MB of vertices, and its ridge is in the last of them.
    let (Some(small), Some(large)) = (hill(200), hill(1200)) else { return };
    let differs = small.pixels.iter().zip(&large.pixels).filter(|(a, b)| a[0].abs_diff(b[0]) > 24).count();
    assert!(differs < 600, "{differs} pixels differ");
}
