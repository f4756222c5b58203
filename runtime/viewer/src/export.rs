//! Pictures, contact sheets and animations, made without a window.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::canvas::Canvas;
use crate::show::Show;
use crate::{Options, Outcome};

const SMALL: [u32; 2] = [640, 400];
const SHEET_PICTURES: usize = 9;
const MOST_PICTURES: usize = 64;
/// In an animation, a pixel that changed no more than this keeps its colour, so that still areas cost nothing.
const UNCHANGED: u8 = 6;

/// Every so many frames are whole, which clears what the palette got wrong in the others.
const WHOLE_FRAMES: u32 = 20;

/// Made before the run, so that a bad path does not waste it. The file takes its name only when it is whole.
struct Output<'a> {
    path: &'a Path,
    partial: std::path::PathBuf,
    file: BufWriter<File>,
}

impl<'a> Output<'a> {
    fn create(path: &'a Path) -> Outcome<Self> {
        let partial = path.with_added_extension("part");
        let file = File::create(&partial)
            .map_err(|error| rubble::Error::Input(format!("cannot write {}: {error}", path.display())))?;
        Ok(Self { path, partial, file: BufWriter::new(file) })
    }

    fn finish(mut self) -> Outcome<()> {
        self.file.flush()?;
        Ok(std::fs::rename(&self.partial, self.path)
            .map_err(|error| format!("cannot write {}: {error}", self.path.display()))?)
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.partial);
    }
}

fn picture(canvas: &mut Canvas, show: &mut Show, seconds: f32, options: &Options, captioned: bool) -> Outcome<Vec<u8>> {
    show.run_to(seconds)?;
    if options.reframe {
        show.camera.frame(&show.world);
    }
    canvas.draw(show, captioned);
    canvas.pixels()
}

pub fn png(mut show: Show, path: &Path, options: &Options) -> Outcome<()> {
    let mut times = options.at.clone();
    if times.is_empty() {
        // Most happens early.
        let length_s = options.seconds.unwrap_or(show.seconds);
        times.extend((0..SHEET_PICTURES).map(|index| length_s * (index as f32 / (SHEET_PICTURES - 1) as f32).powi(2)));
    }
    if times.len() > MOST_PICTURES {
        return Err(
            rubble::Error::Input(format!("--at takes at most {MOST_PICTURES} times, not {}", times.len())).into()
        );
    }
    times.sort_by(f32::total_cmp);
    let size = options.size.unwrap_or(if times.len() == 1 { [1280, 720] } else { SMALL });
    let (mut canvas, mut output) = (Canvas::new(size)?, Output::create(path)?);

    let columns = (times.len() as f32).sqrt().ceil() as usize;
    let (rows, line, height) = (times.len().div_ceil(columns), size[0] as usize * 4, size[1] as usize);
    let mut sheet = vec![0; columns * line * rows * height];
    for (index, &seconds) in times.iter().enumerate() {
        let pixels = picture(&mut canvas, &mut show, seconds, options, times.len() > 1)?;
        let lines = sheet.chunks_mut(columns * line).skip(index / columns * height);
        lines
            .zip(pixels.chunks(line))
            .for_each(|(target, source)| target[index % columns * line..][..line].copy_from_slice(source));
    }
    let mut encoder = png::Encoder::new(&mut output.file, size[0] * columns as u32, size[1] * rows as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&sheet)?;
    writer.finish()?;
    output.finish()
}

pub fn gif(mut show: Show, path: &Path, options: &Options) -> Outcome<()> {
    let size = options.size.unwrap_or(SMALL);
    let (mut canvas, mut output) = (Canvas::new(size)?, Output::create(path)?);
    let [width, height] = size.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(&mut output.file, width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    // A GIF counts in hundredths of a second.
    let delay = (100.0 / options.fps as f32).round();
    let frames = (options.seconds.unwrap_or(show.seconds) * 100.0 / delay) as u32;
    let (mut shown, mut last) = (Vec::new(), Vec::new());
    for index in 0..=frames {
        let mut pixels = picture(&mut canvas, &mut show, index as f32 * delay / 100.0, options, false)?;
        let before = std::mem::replace(&mut last, pixels.clone());
        if index % WHOLE_FRAMES == 0 {
            shown.clone_from(&pixels);
        } else {
            blank_the_unchanged(pixels.as_chunks_mut().0, before.as_chunks().0, shown.as_chunks_mut().0);
        }
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, 8);
        (frame.delay, frame.dispose) = (delay as u16, gif::DisposalMethod::Keep);
        encoder.write_frame(&frame)?;
    }
    encoder.into_inner()?;
    output.finish()
}

/// Makes transparent the pixels that can stay as they are `shown`. One that has stopped changing is put exactly right,
/// or fading smoke would leave a stain.
fn blank_the_unchanged(pixels: &mut [[u8; 4]], before: &[[u8; 4]], shown: &mut [[u8; 4]]) {
    for ((pixel, before), shown) in pixels.iter_mut().zip(before).zip(shown) {
        let allowed = if pixel == before { 1 } else { UNCHANGED };
        if pixel.iter().zip(*shown).all(|(new, old)| new.abs_diff(old) <= allowed) {
            *pixel = [0; 4]
        } else {
            *shown = *pixel
        }
    }
}
