//! The built-in sounds, made from noise and sine waves: [`nature`]'s loops, [`animals`], [`steps`] and [`vehicles`].

mod animals;
mod nature;
mod signal;
mod steps;
mod vehicles;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use self::signal::{RATE, Signal};
use super::{Recipe, save};

/// From −0.2 to 1. This is about 45 kbit/s for each channel.
const QUALITY: f32 = 0.0;

pub(super) fn make(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let recipes: [Recipe<Vec<Signal>>; _] = [
        ("wind", || vec![nature::wind(1), nature::wind(2)]),
        ("leaves", || vec![nature::leaves(1), nature::leaves(2)]),
        ("rain", || vec![nature::rain(1), nature::rain(2)]),
        ("stream", || vec![nature::stream()]),
        ("surf", || vec![nature::surf()]),
        ("fire", || vec![nature::fire()]),
        ("splash", || vec![nature::splash()]),
        ("crickets", || vec![animals::crickets(1), animals::crickets(2)]),
        ("birds", || vec![animals::birds()]),
        ("owl", || vec![animals::owl()]),
        ("thud", || vec![steps::thud()]),
        ("steps-grass", || vec![steps::GRASS.takes()]),
        ("steps-leaves", || vec![steps::LEAVES.takes()]),
        ("steps-dirt", || vec![steps::DIRT.takes()]),
        ("steps-sand", || vec![steps::SAND.takes()]),
        ("steps-gravel", || vec![steps::GRAVEL.takes()]),
        ("steps-rock", || vec![steps::ROCK.takes()]),
        ("steps-snow", || vec![steps::SNOW.takes()]),
        ("steps-wood", || vec![steps::WOOD.takes()]),
        ("steps-water", || vec![steps::wading()]),
        ("engine-pulling", || vec![vehicles::engine(1.0)]),
        ("engine-coasting", || vec![vehicles::engine(0.0)]),
        ("tyres-road", || vec![vehicles::road()]),
        ("tyres-gravel", || vec![vehicles::gravel()]),
        ("tyres-squeal", || vec![vehicles::squeal()]),
    ];
    recipes.par_iter().try_for_each(|(name, make)| save(&folder.join(name).with_extension("ogg"), &encode(&make())?))
}

fn encode(channels: &[Signal]) -> Result<Vec<u8>> {
    let count = u8::try_from(channels.len())?.try_into()?;
    let mut encoder = VorbisEncoderBuilder::new_with_serial((RATE as u32).try_into()?, count, Vec::new(), 1)
        .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality: QUALITY })
        .build()?;
    let length = channels[0].0.len();
    for start in (0..length).step_by(4096) {
        let block = channels.iter().map(|channel| &channel.0[start..length.min(start + 4096)]);
        encoder.encode_audio_block(block.collect::<Vec<_>>())?;
    }
    Ok(encoder.finish()?)
}
