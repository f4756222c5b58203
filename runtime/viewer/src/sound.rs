//! The sound of a blast, synthesised. With no way to play it the viewer is silent, which is no error.

use std::time::{Duration, Instant};

use glam::Vec3;
use rubble::Explosion;

const RATE: usize = 44_100;
const LENGTH_S: f32 = 2.2;
/// Explosions closer together than this are heard as one.
const APART: Duration = Duration::from_millis(90);

/// A crack, a falling thump and a rumble, which last longer for a greater `reach_m`.
fn blast(reach_m: f32, volume: f32, seed: u64) -> Vec<f32> {
    let (mut random, decay_s) = (fastrand::Rng::with_seed(seed), (0.2 + 0.05 * reach_m).min(0.5));
    let (mut rumble, mut phase) = ([0.0_f32; 2], 0.0_f32);
    let sample = |index: usize| {
        let (time_s, noise) = (index as f32 / RATE as f32, 2.0 * random.f32() - 1.0);
        let openness = 0.012 + 0.25 * (-time_s * 14.0).exp();
        rumble[0] += (noise - rumble[0]) * openness;
        rumble[1] += (rumble[0] - rumble[1]) * openness;
        phase += std::f32::consts::TAU * (32.0 + 70.0 * (-time_s * 9.0).exp()) / RATE as f32;
        let body = (rumble[1] * 9.0 + phase.sin() * 0.7) * (-time_s / decay_s).exp() + noise * (-time_s * 70.0).exp();
        body.tanh() * volume * (time_s * 1000.0).min(1.0) * (1.0 - time_s / LENGTH_S)
    };
    (0..(LENGTH_S * RATE as f32) as usize).map(sample).collect()
}

#[derive(Default)]
pub struct Sound {
    speaker: output::Speaker,
    last: Option<Instant>,
}

impl Sound {
    /// Its cause makes no difference: an eruption sounds like any gas line.
    pub fn play(&mut self, explosion: &Explosion, listener: Vec3) {
        if self.last.is_none_or(|last| last.elapsed() > APART) {
            self.last = Some(Instant::now());
            let volume = (40.0 / explosion.center.distance(listener)).clamp(0.15, 0.7);
            self.speaker.play(blast(explosion.reach_m, volume, explosion.time_s.to_bits()));
        }
    }
}

/// Linking to a sound library would need its development package, so samples go to whichever player is installed.
#[cfg(any(not(feature = "sound-device"), target_os = "linux"))]
mod output {
    use std::io::Write;
    use std::process::{Command, Stdio};

    const PLAYERS: [(&str, &[&str]); 3] = [
        ("pacat", &["--raw", "--format=float32le", "--rate=44100", "--channels=1", "--latency-msec=40"]),
        ("aplay", &["-q", "-t", "raw", "-f", "FLOAT_LE", "-r", "44100", "-c", "1"]),
        ("pw-cat", &["--playback", "--raw", "--format=f32", "--rate=44100", "--channels=1", "-"]),
    ];

    #[derive(Default)]
    pub struct Speaker {}

    impl Speaker {
        pub fn play(&mut self, samples: Vec<f32>) {
            let bytes: Vec<u8> = samples.into_iter().flat_map(f32::to_le_bytes).collect();
            std::thread::spawn(move || {
                PLAYERS.iter().any(|(player, arguments)| pipe(player, arguments, &bytes) == Some(true))
            });
        }
    }

    fn pipe(player: &str, arguments: &[&str], bytes: &[u8]) -> Option<bool> {
        let mut child = Command::new(player)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        _ = child.stdin.take()?.write_all(bytes);
        Some(child.wait().ok()?.success())
    }
}

#[cfg(all(feature = "sound-device", not(target_os = "linux")))]
mod output {
    use std::sync::mpsc::{Sender, channel};

    pub struct Speaker {
        sounds: Sender<Vec<f32>>,
        _device: Option<tinyaudio::OutputDevice>,
    }

    impl Default for Speaker {
        fn default() -> Self {
            let (sounds, arriving) = channel::<Vec<f32>>();
            let mut playing: Vec<std::vec::IntoIter<f32>> = Vec::new();
            let format = tinyaudio::OutputDeviceParameters {
                channels_count: 2,
                sample_rate: super::RATE,
                channel_sample_count: 2048,
            };
            let device = tinyaudio::run_output_device(format, move |samples| {
                playing.extend(arriving.try_iter().map(Vec::into_iter));
                for frame in samples.chunks_mut(2) {
                    frame.fill(playing.iter_mut().filter_map(Iterator::next).sum::<f32>().tanh());
                }
                playing.retain(|sound| sound.len() > 0);
            });
            Self { sounds, _device: device.ok() }
        }
    }

    impl Speaker {
        pub fn play(&mut self, samples: Vec<f32>) {
            _ = self.sounds.send(samples);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blast_starts_loud_dies_away_and_never_clips() {
        let samples = blast(2.5, 0.7, 1);
        let loudness = |from_s: f32| {
            let tenth = &samples[(from_s * RATE as f32) as usize..][..RATE / 10];
            (tenth.iter().map(|sample| sample * sample).sum::<f32>() / tenth.len() as f32).sqrt()
        };
        assert!(loudness(0.0) > 0.3 && loudness(0.5) < loudness(0.0) / 3.0 && loudness(2.0) < 0.002);
        assert!(samples[0] == 0.0 && samples.iter().all(|sample| sample.abs() <= 0.7));
    }
}
