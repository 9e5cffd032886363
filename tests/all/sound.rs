//! What a stage sounds like, mixed into a buffer.

use std::path::Path;

use upland_app::audio::{Audio, Group};
use upland_app::prelude::*;
use upland_app::world::features::{BuiltInSound, Emitter, EmitterKind, Operation, SoundFile, SoundSource};
use upland_app::{Footing, built_in_sound, offscreen_renderer};

const RATE: u32 = 16_000;

struct Idle;
impl Logic for Idle {}
impl Game for Idle {}

/// 512 m of level ground at 10 m, which sinks to 0 along its west side. The walker faces north from its middle.
fn write_world(folder: &Path, text: &str) -> Outcome<World> {
    let row = format!("0,0,{}\n", ["10"; 31].join(","));
    std::fs::write(folder.join("ground.csv"), row.repeat(33))?;
    let start = "[terrain]\nheightmap = 'ground.csv'\ncell_size = 16\n[walker]\nstart = [256, 256]\nyaw = 0\n";
    std::fs::write(folder.join("world.toml"), format!("{start}{text}"))?;
    Ok(World::open(folder, &Overrides::default())?)
}

fn stage_of(world: World) -> Outcome<Stage> {
    let mut stage = Stage::new(offscreen_renderer()?, world)?;
    stage.audio = Audio::buffered(RATE);
    go(&mut stage, [256.0, 256.0])?;
    Ok(stage)
}

fn stage(text: &str) -> Outcome<Stage> {
    stage_of(write_world(tempfile::tempdir()?.path(), text)?)
}

/// With all its ground loaded, so that nothing waits on another thread.
fn go(stage: &mut Stage, [x, z]: [f64; 2]) -> Outcome {
    stage.sim.terrain().height_at(x, z)?;
    stage.travel([x, z])?;
    stage.sim.tick()?;
    while !stage.sim.physics().is_ready()? {
        std::thread::yield_now();
    }
    Ok(())
}

fn listen(stage: &mut Stage, seconds: f64) -> Outcome<Vec<[f32; 2]>> {
    let mut frames = vec![[0.0; 2]; (seconds * f64::from(RATE)) as usize];
    for block in frames.chunks_mut(RATE as usize / 20) {
        while !stage.sim.physics().is_ready()? {
            std::thread::yield_now();
        }
        stage.advance(&mut Idle, 0.05)?;
        stage.audio.mix(block);
    }
    Ok(frames)
}

fn loudness(frames: &[[f32; 2]]) -> [f32; 2] {
    [0, 1].map(|ear| (frames.iter().map(|frame| frame[ear].powi(2)).sum::<f32>() / frames.len() as f32).sqrt())
}

/// Once fades have ended.
fn settled(stage: &mut Stage) -> Outcome<[f32; 2]> {
    listen(stage, 3.0)?;
    Ok(loudness(&listen(stage, 2.0)?))
}

/// Sounds that follow 50 ms of near silence.
fn onsets(frames: &[[f32; 2]]) -> usize {
    let loud: Vec<bool> = frames.chunks(RATE as usize / 20).map(|block| loudness(block)[0] > 0.002).collect();
    loud.windows(2).filter(|pair| *pair == [false, true]).count()
}

#[test]
fn a_worlds_sounds_keep_their_place_and_hours_through_a_pack_and_a_reload() -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("brook.ogg"), upland_assets::sounds::STREAM)?;
    let text =
        |x: u32| format!("[view]\nhour = 23\n[[sounds]]\nfile = 'brook.ogg'\nposition = [{x}, 256]\nhours = [22, 2]");
    let pack = folder.path().join("world.upland");
    write_world(folder.path(), &text(250))?.pack(&pack, &mut |_| ())?;
    let mut packed = stage_of(World::open(&pack, &Overrides::default())?)?;
    packed.automatic.ambience = false;
    let [left, right] = settled(&mut packed)?;
    assert!(left > 0.05 && left > 3.0 * right, "{left} {right}");
    let mut style = packed.studio.style();
    style.hour = 3.0;
    packed.studio.set_style(style)?;
    assert_eq!(settled(&mut packed)?, [0.0; 2]);

    let mut live = stage_of(write_world(folder.path(), "[view]\nhour = 23")?)?;
    live.automatic.ambience = false;
    live.set_world(write_world(folder.path(), &text(262))?)?;
    let [left, right] = settled(&mut live)?;
    assert!(right > 3.0 * left);
    std::fs::write(folder.path().join("brook.ogg"), &upland_assets::sounds::STREAM[..900])?;
    let refusal = live.set_world(write_world(folder.path(), &text(262))?).unwrap_err().to_string();
    assert!(refusal.starts_with("brook.ogg: "), "{refusal}");
    go(&mut live, [400.0, 256.0])?;
    assert_eq!(settled(&mut live)?, [0.0; 2]);
    assert_eq!(live.audio.voice_count(), 0);
    Ok(())
}

#[test]
fn music_fires_and_rain_follow_operations_and_their_groups() -> Outcome {
    let mut stage = stage("")?;
    stage.automatic.ambience = false;
    let world = stage.sim.world().clone();
    let mut music = SoundSource::default();
    music.file = SoundFile::BuiltIn(BuiltInSound::Stream);
    for operation in [
        Operation::add(music),
        Operation::add(Emitter::at([256.0, 253.0], EmitterKind::Fire)),
        Operation::add(Emitter::everywhere(EmitterKind::Rain)),
    ] {
        let change = world.apply(operation)?;
        assert!(settled(&mut stage)?[0] > 0.02 && world.warnings().iter().all(|warning| !warning.contains("[[")));
        stage.audio.set_group_volume(Group::Ambience, 0.0);
        assert_eq!(settled(&mut stage)?, [0.0; 2]);
        stage.audio.set_group_volume(Group::Ambience, 1.0);
        world.apply(change.into_undo())?;
        assert_eq!(settled(&mut stage)?, [0.0; 2]);
    }
    Ok(())
}

#[test]
fn mistakes_in_sounds_and_emitters_are_named() -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("tune.mp3"), b"ID3\x04")?;
    for (text, expected) in [
        ("[[sounds]]\nposition = [1, 2]", "line 7: file must be"),
        ("[[sounds]]\nfile = 'none.ogg'", "none.ogg"),
        ("[[sounds]]\nfile = 'tune.mp3'", "tune.mp3: a sound must be Ogg Vorbis or WAV"),
        ("[[sounds]]\nfile = 'builtin:brids'", "did you mean `birds`"),
        ("[[sounds]]\nfile = 'BuiltIn:Owl'\npause = [9, 3]", "line 9: pause must be"),
        ("[[emitters]]\nkind = 'fire'", "line 7: position must be"),
        ("[[emitters]]\nkind = 'rain'\namount = nan", "line 9: amount must be"),
    ] {
        let message = write_world(folder.path(), text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}

#[test]
fn footsteps_keep_pace_and_follow_the_surface() -> Outcome {
    let mut stage = stage(
        "[[terrain.layers]]\ntexture = 'builtin:snow'\nname = 'Winter'\n[water]\nlevel = 3\n\
         [[roads]]\npoints = [[300, 50], [300, 450]]\nsurface = 'gravel'",
    )?;
    stage.automatic.ambience = false;
    for (x, height, footing) in
        [(256.0, 10.0, Footing::Snow), (300.0, 10.0, Footing::Gravel), (8.0, 0.0, Footing::Water)]
    {
        assert_eq!(stage.footing_at([x, height, 200.0])?, Some(footing));
    }
    assert_eq!(onsets(&listen(&mut stage, 2.0)?), 0);
    stage.press(Button::W, 1.0);
    let snow = listen(&mut stage, 4.0)?;
    assert!((9..=11).contains(&onsets(&snow)), "{}", onsets(&snow));
    go(&mut stage, [300.0, 300.0])?;
    let gravel = listen(&mut stage, 4.0)?;
    let shrillness = |frames: &[[f32; 2]]| {
        let changes: Vec<_> = frames.windows(2).map(|pair| [pair[1][0] - pair[0][0]; 2]).collect();
        loudness(&changes)[0] / loudness(frames)[0]
    };
    assert!(shrillness(&gravel) > 1.3 * shrillness(&snow), "{} {}", shrillness(&gravel), shrillness(&snow));

    // A game that times the steps itself gets no others.
    stage.footstep(stage.sim.player_id())?;
    listen(&mut stage, 0.45)?;
    assert!(loudness(&listen(&mut stage, 1.0)?)[0] < 1e-5);
    Ok(())
}

#[test]
fn water_birds_and_crickets_follow_the_place_and_the_hour() -> Outcome {
    let mut noon =
        stage("[view]\nwind = 0\nhour = 12\n[water]\nlevel = 3\n[[rivers]]\npoints = [[450, 20], [450, 490]]")?;
    assert_eq!(settled(&mut noon)?, [0.0; 2]);
    go(&mut noon, [50.0, 256.0])?;
    let [left, right] = settled(&mut noon)?;
    assert!(left > 0.02 && left > 2.0 * right, "surf: {left} {right}");
    go(&mut noon, [440.0, 256.0])?;
    let [left, right] = settled(&mut noon)?;
    assert!(right > 0.02 && right > 2.0 * left, "river: {left} {right}");

    assert!(settled(&mut stage("[view]\nwind = 0\nhour = 0")?)?[0] > 0.01, "crickets");
    let [breeze, gale] = [1, 4].map(|wind| settled(&mut stage(&format!("[view]\nwind = {wind}")).unwrap()).unwrap()[0]);
    assert!(breeze > 0.01 && gale > 2.0 * breeze, "{breeze} {gale}");
    let mut wood = stage("[view]\nwind = 0\nhour = 7\n[[foliage]]\ngrows = 'everywhere'\ndensity = 300")?;
    assert!(loudness(&listen(&mut wood, 15.0)?)[0] > 0.005, "birds");
    Ok(())
}

#[test]
fn what_falls_into_water_splashes_and_what_falls_on_land_thuds() -> Outcome {
    for (x, splashes) in [(8.0, true), (45.0, false)] {
        let mut stage = stage("[water]\nlevel = 3\n[[terrain.layers]]\ntexture = 'builtin:grass'")?;
        stage.automatic.ambience = false;
        go(&mut stage, [36.0, 256.0])?;
        let nodes = |stage: &Stage| stage.studio.scene.children(stage.studio.scene.root()).unwrap().len();
        let before = nodes(&stage);
        let mut ball = Body::new(Shape::ball(0.25)?, [x, 14.0, 256.0].into());
        ball.bounce = 0.0;
        stage.sim.physics_mut().add_body(ball)?;
        assert_eq!(onsets(&listen(&mut stage, 1.8)?), 1);
        assert_eq!(nodes(&stage), before + usize::from(splashes));
        listen(&mut stage, 6.0)?;
        assert_eq!(nodes(&stage), before);
    }
    Ok(())
}

#[test]
fn the_built_in_loops_have_no_click_at_their_seams() {
    use BuiltInSound::{Crickets, Fire, Leaves, Rain, Stream, Surf, Wind};
    for name in [Wind, Leaves, Rain, Stream, Surf, Fire, Crickets] {
        let sound = built_in_sound(name);
        let mut audio = Audio::buffered(32_000);
        audio.play(&sound, Playback::default().looped().starting_at(sound.duration() - 0.25));
        let mut frames = [[0.0; 2]; 16_000];
        audio.mix(&mut frames);
        let steepest =
            |part: &[[f32; 2]]| part.windows(2).map(|pair| (pair[1][0] - pair[0][0]).abs()).fold(0.0, f32::max);
        let elsewhere = steepest(&frames[10..7990]).max(steepest(&frames[8010..]));
        assert!(steepest(&frames[7990..8010]) <= elsewhere && elsewhere > 0.0, "{name:?}");
    }
}
