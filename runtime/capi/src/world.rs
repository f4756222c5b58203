//! Making, stepping, saving and freeing worlds.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use rubble::{Error, Eruptions, Replay, Scene, Tier, World, WorldBuilder};

use crate::boundary::{Done, RubbleStatus, RubbleText, call, give, list, need, slice, text};

/// cbindgen:no-export
#[repr(transparent)]
pub struct RubbleWorld(pub(crate) World);

/// The settings of worlds that are yet to be made. Wherever these are asked for, null gives the defaults.
pub struct RubbleSettings(WorldBuilder);

pub(crate) fn reading(world: Option<&RubbleWorld>, body: impl FnOnce(&World) -> Done) -> RubbleStatus {
    call(|| body(&need("world", world)?.0))
}

pub(crate) fn changing(world: Option<&mut RubbleWorld>, body: impl FnOnce(&mut World) -> Done) -> RubbleStatus {
    call(|| body(&mut need("world", world)?.0))
}

fn builder(settings: Option<&RubbleSettings>) -> WorldBuilder {
    settings.map_or_else(World::builder, |settings| settings.0.clone())
}

fn making(out: Option<&mut MaybeUninit<*mut RubbleWorld>>, make: impl FnOnce() -> Done<World>) -> RubbleStatus {
    call(|| {
        let out = need("world", out)?.write(std::ptr::null_mut());
        *out = Box::into_raw(Box::new(RubbleWorld(make()?)));
        Ok(())
    })
}

fn tier(name: RubbleText) -> Done<Tier> {
    name.need("tier")?.parse().map_err(Error::Input)
}

/// The release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn rubble_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The default settings, to be freed with `rubble_settings_free`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_settings_new() -> Box<RubbleSettings> {
    Box::new(RubbleSettings(World::builder()))
}

/// Frees settings. The worlds that were made with them go on.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_settings_free(settings: Option<Box<RubbleSettings>>) {
    drop(settings);
}

/// Starts from the tier "low", "medium" or "high". Set single budgets after this.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_settings_tier(settings: Option<&mut RubbleSettings>, name: RubbleText) -> RubbleStatus {
    call(|| {
        need("settings", settings)
            .and_then(|settings| tier(name).map(|tier| settings.0 = settings.0.clone().tier(tier)))
    })
}

/// Sets "threads", "seed" or "catch_up_steps"; "weight", "flat_ground", "eruptions" or "record" to 0 or 1; or any field
/// of the rules or the tier.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_settings_set(
    settings: Option<&mut RubbleSettings>,
    name: RubbleText,
    value: f64,
) -> RubbleStatus {
    call(|| {
        let (settings, name) = (need("settings", settings)?, name.need("name")?);
        let whole = |most: u64| {
            let fits = value.fract() == 0.0 && (0.0..=most as f64).contains(&value);
            fits.then_some(value as u64)
                .ok_or_else(|| Error::Input(format!("`{name}` must be a whole number from 0 to {most}, not {value}")))
        };
        let builder = settings.0.clone();
        settings.0 = match name {
            "threads" => builder.threads(whole(u32::MAX.into())? as usize),
            "seed" => builder.seed(whole(1 << 53)?),
            "catch_up_steps" => builder.catch_up_steps(whole(u32::MAX.into())? as u32),
            "weight" => builder.weight(whole(1)? == 1),
            "flat_ground" => builder.flat_ground(whole(1)? == 1),
            "eruptions" => builder.eruptions(if whole(1)? == 1 { Eruptions::On } else { Eruptions::Off }),
            "record" => builder.record(whole(1)? == 1),
            _ => builder.setting(name, value)?,
        };
        Ok(())
    })
}

/// Makes a world from a scene file or a built-in scene, or with a null `scene` an empty one.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_new(
    settings: Option<&RubbleSettings>,
    scene: RubbleText,
    world: Option<&mut MaybeUninit<*mut RubbleWorld>>,
) -> RubbleStatus {
    making(world, || builder(settings).build(&scene.get("scene")?.map(Scene::find).transpose()?.unwrap_or_default()))
}

/// Makes the world that was saved in a file.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_load(
    settings: Option<&RubbleSettings>,
    path: RubbleText,
    world: Option<&mut MaybeUninit<*mut RubbleWorld>>,
) -> RubbleStatus {
    making(world, || builder(settings).load(path.need("path")?))
}

/// Loads a world from the bytes that `rubble_world_save_bytes` gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_load_bytes(
    settings: Option<&RubbleSettings>,
    bytes: *const u8,
    count: usize,
    world: Option<&mut MaybeUninit<*mut RubbleWorld>>,
) -> RubbleStatus {
    // SAFETY: the header's contract.
    making(world, || builder(settings).load_bytes(unsafe { slice("bytes", bytes, count, 1 << 30) }?))
}

/// Plays a replay file to its end, and gives the world that it ends with. `first_difference` gets the first step that
/// was not as recorded, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_replay(
    settings: Option<&RubbleSettings>,
    path: RubbleText,
    first_difference: Option<&mut MaybeUninit<i64>>,
    world: Option<&mut MaybeUninit<*mut RubbleWorld>>,
) -> RubbleStatus {
    making(world, || {
        let mut playback = builder(settings).play(&Replay::load(path.need("path")?)?)?;
        while playback.step()? {}
        give(first_difference, playback.first_difference().map_or(-1, |step| step as i64));
        Ok(playback.into_world())
    })
}

/// Frees a world, and ends its threads.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_free(world: Option<Box<RubbleWorld>>) {
    call(|| {
        drop(world);
        Ok(())
    });
}

/// Runs one step of 1/60 s.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_step(world: Option<&mut RubbleWorld>) -> RubbleStatus {
    changing(world, World::step)
}

/// Runs the steps that a frame of `seconds` makes due. `between` gets how far time has come toward the next, from 0 to
/// 1.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_advance(
    world: Option<&mut RubbleWorld>,
    seconds: f32,
    between: Option<&mut MaybeUninit<f32>>,
) -> RubbleStatus {
    changing(world, |world| world.advance(seconds).map(|share| give(between, share)))
}

/// Changes the tier to "low", "medium" or "high".
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_set_tier(world: Option<&mut RubbleWorld>, name: RubbleText) -> RubbleStatus {
    changing(world, |world| world.set_tier(tier(name)?))
}

/// Lets a governor choose the tier that keeps steps within `seconds`, or with zero stops it.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_govern(world: Option<&mut RubbleWorld>, seconds: f32) -> RubbleStatus {
    changing(world, |world| {
        let allowed = std::time::Duration::try_from_secs_f32(seconds);
        let allowed =
            allowed.map_err(|_| Error::Input(format!("`seconds` must be finite and not negative, not {seconds}")))?;
        world.govern((seconds > 0.0).then(|| rubble::Governor::new(allowed)))
    })
}

/// Writes a save, whole or not at all.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_save(world: Option<&RubbleWorld>, path: RubbleText) -> RubbleStatus {
    reading(world, |world| world.save(path.need("path")?))
}

/// Lists the bytes of a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_save_bytes(
    world: Option<&RubbleWorld>,
    bytes: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    // SAFETY: the header's contract.
    reading(world, |world| world.save_bytes().map(|saved| unsafe { list(saved, bytes, capacity, count) }))
}

/// Writes what a world that was made with "record" has recorded so far.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_save_replay(world: Option<&RubbleWorld>, path: RubbleText) -> RubbleStatus {
    reading(world, |world| world.replay()?.save(path.need("path")?))
}

/// Gives a digest of the world's state.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_state_hash(
    world: Option<&RubbleWorld>,
    hash: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    reading(world, |world| Ok(world.state_hash()).map(|state| give(hash, state)))
}

/// Checks every invariant, slowly.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_validate(world: Option<&RubbleWorld>) -> RubbleStatus {
    reading(world, World::validate)
}

/// Lists the report of `rubble run --json`, with its ending zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_report(
    world: Option<&RubbleWorld>,
    json: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let report = serde_json::to_string(&world.report()).map_err(|error| Error::Internal(error.to_string()));
        // SAFETY: the header's contract.
        report.map(|report| unsafe { text(&report, json, capacity, count) })
    })
}
