//! Counts what each frame costs the graphics card, second by second.

use crate::canvas::Canvas;
use crate::show::Show;
use crate::{Options, Outcome};

pub fn run(mut show: Show, options: &Options) -> Outcome<()> {
    let mut canvas = Canvas::new(options.size.unwrap_or([320, 200]))?;
    println!("One frame is drawn at the end of each second. Bytes are those of one step's changes.");
    println!(
        "{:>8}{:>9}{:>9}{:>12}{:>13}{:>13}{:>14}",
        "seconds", "loose", "frozen", "draw calls", "pose bytes", "mesh bytes", "sprite bytes"
    );
    for second in 1..=options.seconds.unwrap_or(show.seconds) as u32 {
        show.run_to(second as f32 - rubble::STEP_S)?;
        canvas.draw(&mut show, false);
        show.step()?;
        let cost = canvas.draw(&mut show, false);
        canvas.pixels()?;
        let (loose, live) = (show.world.loose_pieces(), show.world.ledger().live);
        println!(
            "{second:>8}{loose:>9}{:>9}{:>12}{:>13}{:>13}{:>14}",
            live - loose,
            cost.draw_calls,
            cost.pose_bytes,
            cost.mesh_bytes,
            cost.sprite_bytes
        );
    }
    Ok(())
}
