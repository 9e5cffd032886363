//! What the ears hear, mixed into a buffer.

use std::f32::consts::TAU;

use nalgebra::{Isometry3, Vector3};
use upland_audio::{Audio, Error, Group, Playback, Sound};

const RATE: u32 = 16_000;

fn tone_samples(hertz: f32, seconds: f32) -> impl Iterator<Item = f32> {
    let phase = move |at: usize| (at as f64 * f64::from(hertz) / f64::from(RATE)).fract() as f32;
    (0..(seconds * RATE as f32) as usize).map(move |at| 0.25 * (phase(at) * TAU).sin())
}

fn tone(hertz: f32, seconds: f32) -> Sound {
    Sound::from_samples(RATE, tone_samples(hertz, seconds)).unwrap()
}

/// 16 bits to a sample.
fn wav(channels: u16, samples: impl Iterator<Item = f32>) -> Vec<u8> {
    let data: Vec<u8> = samples.flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect();
    let length = data.len() as u32;
    let parts: [&[u8]; _] = [
        b"RIFF",
        &(length + 36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0",
        &channels.to_le_bytes(),
        &RATE.to_le_bytes(),
        &(RATE * 2 * u32::from(channels)).to_le_bytes(),
        &(2 * channels).to_le_bytes(),
        b"\x10\0data",
        &length.to_le_bytes(),
        &data,
    ];
    parts.concat()
}

fn mix(audio: &mut Audio, seconds: f32) -> Vec<[f32; 2]> {
    let mut frames = vec![[0.0; 2]; (seconds * RATE as f32) as usize];
    audio.mix(&mut frames);
    frames
}

/// In each ear, once changes have settled. The tone as it is recorded gives 1.
fn loudness(audio: &mut Audio) -> [f32; 2] {
    mix(audio, 0.25);
    let frames = mix(audio, 0.1);
    [0, 1].map(|ear| (frames.iter().map(|frame| frame[ear].powi(2)).sum::<f32>() / frames.len() as f32 * 32.0).sqrt())
}

fn hertz(frames: &[[f32; 2]]) -> f32 {
    let rises = frames.windows(2).filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0).count();
    rises as f32 * RATE as f32 / frames.len() as f32
}

fn heard(listener: Isometry3<f64>, playback: Playback) -> [f32; 2] {
    let mut audio = Audio::buffered(RATE);
    audio.set_listener(listener);
    audio.play(&tone(400.0, 1.0), playback);
    loudness(&mut audio)
}

#[test]
fn a_source_on_the_left_is_louder_on_the_left_wherever_the_listener_is() {
    for (x, yaw) in [(0.0, 0.0), (50.0, 2.0), (3e8, -1.0)] {
        let listener = Isometry3::new(Vector3::new(x, 5.0, -x), Vector3::y() * yaw);
        let at = |x: f64, z: f64| heard(listener, Playback::at(listener * nalgebra::Point3::new(x, 0.0, z)));
        let [left, right] = at(-3.0, 0.0);
        assert!(left > 3.0 * right && right > 0.1, "{left} {right}");
        let mirrored = at(3.0, 0.0);
        assert!((mirrored[0] - right).abs() < 1e-3 && (mirrored[1] - left).abs() < 1e-3);
        assert!(at(0.0, -3.0).iter().all(|ear| (ear - 1.0).abs() < 0.01));
        assert!(at(0.0, 3.0)[0] < 0.9);
    }
}

#[test]
fn a_source_fades_with_distance_to_nothing_at_its_range() {
    let at = |metres: f64| heard(Isometry3::identity(), Playback::at([0.0, 0.0, -metres]).with_range(100.0))[0];
    for (metres, expected) in [(0.0, 1.0), (10.0, 1.0), (20.0, 0.5), (40.0, 0.25), (99.0, 0.0)] {
        assert!((at(metres) - expected).abs() < 0.01, "{} at {metres} m", at(metres));
    }
    assert_eq!(at(100.0), 0.0);
}

#[test]
fn a_loop_follows_its_pitch_volume_and_position_without_a_click() {
    let mut audio = Audio::buffered(RATE);
    let voice = audio.play(&tone(200.0, 0.05), Playback::at([0.0, 0.0, -2.0]).looped());
    let mut frames = mix(&mut audio, 1.0);
    assert!((hertz(&frames) - 200.0).abs() <= 1.0);
    audio.set_pitch(voice, 2.0);
    audio.set_volume(voice, 0.5);
    audio.set_position(voice, [2.0, 0.0, 0.0]);
    frames.extend(mix(&mut audio, 0.1));
    let [left, right] = loudness(&mut audio);
    assert!(right > 3.0 * left && (left.hypot(right) - 0.5 * 2.0_f32.sqrt()).abs() < 0.01);
    assert!((hertz(&mix(&mut audio, 1.0)) - 400.0).abs() <= 1.0);
    let steepest = 0.25 * TAU * 400.0 / RATE as f32;
    assert!(frames.windows(2).all(|pair| (pair[1][1] - pair[0][1]).abs() < steepest));

    audio.set_listener(Isometry3::translation(4.0, 0.0, 0.0));
    assert!((loudness(&mut audio)[0] - right).abs() < 0.01);
    audio.stop(voice, 0.0);
    assert!(!audio.is_playing(voice));
    assert_eq!(loudness(&mut audio), [0.0; 2]);
}

#[test]
fn groups_have_their_own_volumes_and_pauses_and_music_is_never_muffled() {
    let mut audio = Audio::buffered(RATE);
    audio.play(&tone(2000.0, 1.0), Playback::music());
    audio.set_group_volume(Group::Effects, 0.0);
    audio.set_muffled(true);
    assert!((loudness(&mut audio)[0] - 1.0).abs() < 0.01);
    audio.set_group_volume(Group::Music, 0.5);
    audio.set_master_volume(0.5);
    assert!((loudness(&mut audio)[0] - 0.25).abs() < 0.01);
    audio.set_group_paused(Group::Music, true);
    assert_eq!(loudness(&mut audio), [0.0; 2]);
    audio.play(&tone(2000.0, 1.0), Playback::default().in_group(Group::Ambience).looped());
    assert!(loudness(&mut audio)[0] < 0.05);
    audio.set_muffled(false);
    assert!((loudness(&mut audio)[0] - 0.5).abs() < 0.01);
}

#[test]
fn a_stereo_file_keeps_its_sides_unless_it_is_placed() {
    let on_right = Sound::from_bytes(wav(2, tone_samples(400.0, 1.0).flat_map(|sample| [0.0, sample]))).unwrap();
    for (playback, louder) in [(Playback::default(), 1), (Playback::at([-2.0, 0.0, 0.0]), 0)] {
        let mut audio = Audio::buffered(RATE);
        audio.play(&on_right, playback);
        let ears = loudness(&mut audio);
        assert!(ears[louder] > 0.5 && ears[1 - louder] < 0.25, "{ears:?}");
    }
}

#[test]
fn with_no_device_a_voice_lasts_as_long_as_it_would() {
    let mut audio = Audio::silent();
    let voice = audio.play(&tone(400.0, 3.0).part(1.0..2.0), Playback::default().with_pitch(2.0));
    (0..29).for_each(|_| audio.advance(1.0 / 60.0));
    assert!(audio.is_playing(voice) && !audio.is_heard());
    (0..3).for_each(|_| audio.advance(1.0 / 60.0));
    assert!(!audio.is_playing(voice));
}

#[test]
fn a_crowd_loses_its_quietest_and_is_not_clipped() {
    let mut audio = Audio::buffered(RATE);
    let sound = tone(400.0, 1.0);
    let quiet_loop = audio.play(&sound, Playback::default().with_volume(0.01).looped());
    let quiet = audio.play(&sound, Playback::default().with_volume(0.1));
    (0..200).for_each(|_| _ = audio.play(&sound, Playback::default()));
    let late = audio.play(&sound, Playback::default().with_volume(0.5));
    assert_eq!(audio.voice_count(), 128);
    assert_eq!([quiet_loop, quiet, late].map(|voice| audio.is_playing(voice)), [true, false, false]);
    mix(&mut audio, 0.1);
    assert!(mix(&mut audio, 0.1).as_flattened().iter().all(|sample| sample.abs() < 1.0));
}

#[test]
fn numbers_that_are_not_finite_spoil_no_other_voice() {
    let mut audio = Audio::buffered(RATE);
    let mut voices = Vec::new();
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 0.0] {
        let sound = Sound::from_samples(RATE, [bad as f32; 100]).unwrap();
        let usual = Playback::default().looped();
        for playback in [
            usual.with_volume(bad as f32).with_pitch(bad as f32),
            usual.starting_at(bad).fading_in(bad),
            Playback::at([bad; 3]),
            Playback::at([0.0; 3]).with_range(bad),
        ] {
            voices.push(audio.play(&sound.part(bad..bad), playback));
        }
        assert!(mix(&mut audio, 0.05).as_flattened().iter().all(|sample| sample.is_finite()));
    }
    voices.into_iter().for_each(|voice| audio.stop(voice, f64::NAN));
    audio.play(&tone(400.0, 1.0), Playback::default().looped());
    mix(&mut audio, 2.0);
    assert!((loudness(&mut audio)[0] - 1.0).abs() < 0.01);
}

#[test]
fn long_music_is_streamed_from_its_file_and_loops_even_if_that_is_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("MUSIC.OGG");
    let bytes = wav(1, tone_samples(400.0, 1.0).chain(tone_samples(800.0, 79.0)));
    std::fs::write(&path, &bytes[..44 + 70 * 2 * RATE as usize]).unwrap();
    let music = Sound::open(&path).unwrap();
    assert!(music.is_streamed() && (music.duration() - 70.0).abs() < 0.1, "{music:?}");

    let mut audio = Audio::buffered(RATE);
    audio.play(&music, Playback::music().starting_at(69.0));
    let mut notes: Vec<u32> = Vec::new();
    // Its thread may not have decoded the next block yet.
    for _ in 0..20_000 {
        let note = (hertz(&mix(&mut audio, 0.05)) / 100.0).round() as u32 * 100;
        notes.extend([note].into_iter().filter(|note| [400, 800].contains(note)));
        notes.dedup();
        if notes.ends_with(&[800, 400, 800]) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("it played {notes:?}");
}

#[test]
fn bad_files_are_refused_by_name_and_no_damage_panics() {
    let missing = Sound::open("no/such.ogg").unwrap_err().to_string();
    assert!(missing.starts_with("no/such.ogg: "), "{missing}");
    assert!(matches!(Sound::from_bytes(&b"ID3\x04 an MP3 file, or so it says"[..]), Err(Error::Format)));
    assert!(matches!(Sound::from_bytes(wav(1, std::iter::empty())), Err(Error::Empty)));
    assert!(matches!(Sound::from_samples(0, [0.0]), Err(Error::SampleRate(0))));
    for whole in [&wav(2, tone_samples(400.0, 0.01))[..], upland_assets::sounds::THUD] {
        assert!(Sound::from_bytes(whole).is_ok());
        for at in (0..whole.len()).filter(|at| *at < 64 || at % 97 == 0) {
            _ = Sound::from_bytes(&whole[..at]);
            for value in [0, 0xff] {
                let mut damaged = whole.to_vec();
                damaged[at] = value;
                assert!(Sound::from_bytes(damaged).ok().is_none_or(|sound| sound.duration() < 10.0));
            }
        }
    }
}

/// ALSA's `file` plugin stands in for a card, and this test's own program for a game.
#[cfg(all(feature = "device", target_os = "linux"))]
#[test]
fn a_device_is_found_when_it_comes_and_missed_quietly_when_it_goes() {
    use std::io::Read;
    use std::process::Command;

    const NAME: &str = "a_device_is_found_when_it_comes_and_missed_quietly_when_it_goes";
    let Some(card) = std::env::var_os("UPLAND_TEST_CARD").map(std::path::PathBuf::from) else {
        let folder = tempfile::tempdir().unwrap();
        let [card, config] = ["card/pipe", "asound.conf"].map(|name| folder.path().join(name));
        let plugin = format!("pcm.!default {{ type file; file {card:?}; slave.pcm {{ type null }} }}");
        std::fs::write(&config, plugin).unwrap();
        let mut game = Command::new(std::env::current_exe().unwrap());
        game.args([NAME, "--nocapture"]).env("UPLAND_TEST_CARD", card).env("ALSA_CONFIG_PATH", config);
        let output = game.output().unwrap();
        return assert!(output.status.success() && output.stderr.is_empty(), "{:.2000}", format!("{output:?}"));
    };
    let mut audio = Audio::open();
    let hum = audio.play(&tone(400.0, 1.0), Playback::default().looped());
    for _ in 0..2 {
        let beep = audio.play(&tone(400.0, 0.1), Playback::default());
        while audio.is_playing(beep) {
            audio.advance(0.01);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let plugged = card.parent().unwrap();
        let unplugged = plugged.with_extension("new");
        std::fs::create_dir(&unplugged).unwrap();
        assert!(Command::new("mkfifo").arg(unplugged.join("pipe")).status().unwrap().success());
        std::fs::rename(unplugged, plugged).unwrap();
        let mut cable = std::fs::File::open(&card).unwrap();
        let mut played = vec![0; 100_000];
        cable.read_exact(&mut played).unwrap();
        assert!(audio.is_heard() && audio.is_playing(hum));
        assert!(played.iter().filter(|&&byte| byte != 0).count() > 50_000);
        std::fs::remove_dir_all(plugged).unwrap();
    }
}
