//! Sounds made of noise, so that the game needs no files for them. Nothing here is about Rubble.

use std::num::NonZero;
use std::time::Duration;

use bevy::audio::{AddAudioSource, ChannelCount, SampleRate, Source, Volume};
use bevy::prelude::*;

use crate::effects::Lifetime;

const RATE: SampleRate = NonZero::new(44_100).unwrap();
const LONGEST_S: f32 = 3.0;

/// A bang that dulls and dies away, and a hiss that outlasts it.
#[derive(Asset, TypePath, Clone, Copy, Default)]
pub struct Noise {
    bang_s: f32,
    hiss: f32,
    time_s: f32,
    dull: f32,
}

#[derive(Resource)]
pub struct Sounds {
    pub shot: Handle<Noise>,
    pub bang: Handle<Noise>,
    pub gas: Handle<Noise>,
}

impl Sounds {
    pub fn play(&self, sound: &Handle<Noise>, distance_m: f32) -> impl Bundle {
        let settings = PlaybackSettings::ONCE.with_volume(Volume::Linear((30.0 / distance_m).min(0.6)));
        (AudioPlayer(sound.clone()), settings, Lifetime::new(LONGEST_S))
    }
}

pub fn plugin(app: &mut App) {
    app.add_audio_source::<Noise>();
    let [shot, bang, gas] = [(0.04, 0.0), (0.4, 0.0), (0.3, 0.3)]
        .map(|(bang_s, hiss)| app.world_mut().add_asset(Noise { bang_s, hiss, ..default() }));
    app.insert_resource(Sounds { shot, bang, gas });
}

impl Iterator for Noise {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let (white, left) = (2.0 * fastrand::f32() - 1.0, 1.0 - self.time_s / LONGEST_S);
        self.dull += (white - self.dull) * (0.01 + 0.3 * (-15.0 * self.time_s).exp());
        self.time_s += 1.0 / RATE.get() as f32;
        let roar = (white + 8.0 * self.dull) * self.hiss * left * left;
        (left > 0.0).then(|| (12.0 * self.dull * (-self.time_s / self.bang_s).exp() + roar).tanh())
    }
}

impl Source for Noise {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        NonZero::<u16>::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        RATE
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

impl Decodable for Noise {
    type Decoder = Self;

    fn decoder(&self) -> Self {
        *self
    }
}
