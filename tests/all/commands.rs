//! The `upland` program, as scripts use it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use upland_app::formats::{read_model, read_texture};

use crate::{in_project, upland};

/// The exit code, standard output and standard error.
fn run(command: &mut Command, input: &str) -> (i32, String, String) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A program that refuses its arguments reads nothing.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8_lossy(&output.stdout).into(),
        String::from_utf8_lossy(&output.stderr).into(),
    )
}

/// In a folder that holds `ramp.csv`, whose ground rises 1 m in 4 eastwards from −5 m.
fn workshop() -> (tempfile::TempDir, impl Fn(&str) -> Command) {
    let folder = tempfile::tempdir().unwrap();
    let row = (0..41).map(|x| (f64::from(x) / 4.0 - 5.0).to_string()).collect::<Vec<_>>().join(",") + "\n";
    std::fs::write(folder.path().join("ramp.csv"), row.repeat(30)).unwrap();
    let path = folder.path().to_owned();
    (folder, move |words: &str| {
        let mut command = upland();
        command.args(words.split(' ')).current_dir(&path);
        command
    })
}

#[test]
fn each_command_prints_what_it_promises() {
    let (folder, call) = workshop();
    let ok = |words: &str, input: &str| {
        Some(run(&mut call(words), input)).inspect(|done| assert_eq!(done.0, 0, "{words}: {}", done.2)).unwrap().1
    };
    ok("pack ramp.csv -o ramp.upland --tree-density 0 --look plain", "");
    let info: Value = serde_json::from_str(&ok("info ramp.upland --json --preview map.png", "")).unwrap();
    assert_eq!(
        [&info["columns"], &info["rows"], &info["min_height"], &info["voids"]].map(Value::as_f64),
        [41.0, 30.0, -5.0, 0.0].map(Some)
    );
    assert_eq!(
        ok("probe ramp.upland", "2,3\n-1,0\n"),
        "x,z,height,slope_deg\n2.000000,3.000000,-4.500000,14.0362\n-1.000000,0.000000,,\n"
    );
    assert!(ok("probe ramp.upland --rays", "20,9,5,0,-1,0\n").contains("\n9.000000,"));

    std::fs::write(folder.path().join("walk.csv"), "seconds,forward,right,yaw_deg,run,jump\n0.5,0,0,-90,0,0\n")
        .unwrap();
    assert_eq!(
        ok("replay ramp.upland walk.csv --start 30,9", "").lines().nth(30),
        Some("0.500000,30.000000,2.500000,9.000000,1,0")
    );
    ok("shot ramp.upland -o a.png --depth a.r32 --size 33x21 --pose 20,7,15,-30,-90", "");
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    assert_eq!(read_texture(&read("a.png")).unwrap().width(), 33);
    assert!((f32::from_le_bytes(read("a.r32").as_chunks().0[10 * 33 + 16]) - 7.0).abs() < 1e-3);
    std::fs::write(folder.path().join("path.csv"), "x,y,z,yaw_deg,pitch_deg\n20,9,15,0,-40\n").unwrap();
    let bench: Value =
        serde_json::from_str(&ok("bench ramp.upland --path path.csv --json --size 64x64 --log frames.csv", ""))
            .unwrap();
    let log = String::from_utf8(read("frames.csv")).unwrap();
    let row = log.lines().nth(1).unwrap();
    assert!(row.starts_with("20.000,9.000,15.000,0.000,-40.000,"), "{log}");
    assert!(row.ends_with(&format!(",{},{},1", bench["triangles_median"], bench["draw_calls_median"])), "{log}");
    assert!(
        ["load_s", "jump_ms_median", "frame_ms_p99", "cpu_ms_per_frame", "triangles_median", "draw_calls_median"]
            .iter()
            .all(|key| bench[key].as_f64() > Some(0.0))
    );
    ok("export ramp.upland -o ramp.glb", "");
    assert_eq!(
        read_model(&read("ramp.glb"), &mut |_| unreachable!()).unwrap().model.parts[0].geometry.triangles().len(),
        2
    );
}

#[test]
fn each_mistake_gives_one_clear_message() {
    let (_folder, call) = workshop();
    let mut cases = vec![
        (call("info lost.tif"), 1, "lost.tif: no such file"),
        (call("shot ramp.csv -o a.png --texture lost.png"), 1, "lost.png: no such file"),
        (call("pack ramp.csv -o ramp.csv"), 1, "ramp.csv: it is also an input"),
        (call("pack ramp.csv -o nowhere/a.upland"), 1, "nowhere/a.upland: no such file"),
        (call("export ramp.csv -o a.stl"), 2, "must end in"),
        (call("info ramp.csv --resolution 0"), 2, "--resolution must be over 0.0001"),
        (call("info ramp.csv --height-range 5,-5"), 2, "--height-range must be"),
    ];
    if cfg!(target_os = "linux") {
        let mut without_driver = call("shot ramp.csv -o a.png");
        without_driver.env("__EGL_VENDOR_LIBRARY_FILENAMES", "none");
        cases.push((call("ramp.csv"), 1, "no window can be opened"));
        cases.push((call("pack ramp.csv -o /dev/full"), 1, "/dev/full: the disk is full"));
        cases.push((without_driver, 1, "OpenGL is not available"));
    }
    for (mut command, code, expected) in cases {
        let (found, out, message) = run(&mut command, "");
        assert!(
            found == code && out.is_empty() && message.contains(expected) && message.matches("error: ").count() == 1,
            "{command:?}: {found} {message}"
        );
    }
}

#[test]
fn absurd_values_in_any_option_never_panic() {
    let (_folder, call) = workshop();
    let singles =
        ["--cell-size", "--resolution", "--refine", "--tree-density", "--pixel-error", "--fov", "--hour", "--memory"]
            .map(|option| format!("{option} X"));
    for option in singles.into_iter().chain(["--height-range X,X", "--start X,X", "--raw-size XxX"].map(String::from)) {
        for value in ["nan", "inf", "0", "-1", "1e30", "4294967295", "1e-30"] {
            let (code, _, message) = run(&mut call(&format!("info ramp.csv {}", option.replace('X', value))), "");
            assert!(
                code <= 2 && !message.contains("panicked") && (code != 0 || !["nan", "inf"].contains(&value)),
                "{option} as {value}: {message}"
            );
        }
    }
}

/// Mesa can pass itself off as an older driver.
#[test]
#[cfg(target_os = "linux")]
fn opengl_3_3_draws_the_same_and_an_older_one_is_refused() {
    let (folder, call) = workshop();
    let shot = |version: &str| {
        let mut command = call("shot -o a.png --size 160x90 --look rich --quality low");
        command
            .arg(in_project("assets/classic"))
            .env("__EGL_VENDOR_LIBRARY_FILENAMES", "/usr/share/glvnd/egl_vendor.d/50_mesa.json");
        command
            .env("MESA_GL_VERSION_OVERRIDE", version)
            .env("MESA_EXTENSION_OVERRIDE", if version == "3.3" { "-GL_ARB_clip_control" } else { "" });
        let (code, _, message) = run(&mut command, "");
        if code == 0 {
            Ok(read_texture(&std::fs::read(folder.path().join("a.png")).unwrap()).unwrap())
        } else {
            Err(message)
        }
    };
    let (new, old) = (shot("4.5").unwrap(), shot("3.3").unwrap());
    assert!(new.pixels().iter().zip(old.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 8).count() < 30);
    assert!(shot("3.1").unwrap_err().contains("OpenGL 3.3 is needed"));
}

#[test]
fn replay_takes_options_anywhere_and_needs_its_input() {
    let (folder, call) = workshop();
    std::fs::write(folder.path().join("walk.csv"), "seconds,throttle,steer\n0.5,0,1\n").unwrap();
    let [after, between] = ["replay ramp.csv walk.csv --start 9,9", "replay ramp.csv --start 9,9 walk.csv"]
        .map(|words| run(&mut call(&format!("{words} --tree-density 0")), ""));
    assert_eq!((after.0, after.1.lines().count()), (0, 31), "{}", after.2);
    assert!(after == between && !after.1.lines().last().unwrap().contains(",9.000000,-2.750000,9.000000,"));
    let (code, _, error) = run(&mut call("replay"), "");
    assert!(code == 2 && error.contains("INPUT.csv"), "{error}");
}

#[test]
fn probe_reads_utf_16_and_notices_a_latitude_that_comes_first() {
    let (folder, call) = workshop();
    let survey = "ncols 2\nnrows 2\nxllcenter 8\nyllcenter 47\ncellsize 0.01\n5 5\n5 5\n";
    std::fs::write(folder.path().join("survey.asc"), survey).unwrap();
    let wide: Vec<u8> =
        "\u{feff}8.005\t47.005\r\n47.005\t8.005\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("places.txt"), wide).unwrap();
    let places = std::fs::File::open(folder.path().join("places.txt")).unwrap();
    let output = call("probe survey.asc --lonlat").stdin(places).output().unwrap();
    let heights = String::from_utf8(output.stdout).unwrap();
    assert!(heights.lines().map(|line| line.split(',').nth(2).unwrap()).eq(["height", "5.000000", ""]), "{heights}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("47.005,8.005 is off the map: give the longitude first"));
}

#[test]
fn a_file_of_the_wrong_kind_is_named_for_what_it_is() {
    let (folder, call) = workshop();
    let files = [
        ("town.osm", "<?xml version='1.0'?><osm><node id='1' lat='1' lon='1'/></osm>"),
        ("park.kml", "<?xml version='1.0'?><kml/>"),
        ("ramp.hdr", "ENVI\nsamples = 3\nlines = 2\n"),
        ("metres.toml", "[[layers]]\ntexture = 'builtin:grass'\naltitude = [0, 1800]"),
        ("comma.toml", "visibility = 15,000\n[[layers]]\ntexture = 'builtin:grass'"),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    for (words, expected) in [
        ("info town.osm", "--map"),
        ("info ramp.hdr", "name the data file"),
        ("info ramp.csv --crop park.kml", "KML"),
        ("info ramp.csv --climate metres.toml", "not metres"),
        ("info ramp.csv --climate comma.toml", "thousands"),
    ] {
        let (code, _, error) = run(&mut call(words), "");
        assert!(code == 1 && error.contains(expected), "{words}: {error}");
    }
}

#[test]
fn a_grid_whose_title_speaks_of_coordinates_is_not_taken_for_a_map() {
    let (folder, call) = workshop();
    std::fs::write(folder.path().join("points.csv"), "\"Coordinates\"\nx,y,z\n0,0,1\n1,0,2\n0,1,3\n1,1,4\n").unwrap();
    let (code, report, error) = run(&mut call("info points.csv"), "");
    assert!(code == 0 && report.contains("XYZ or CSV grid"), "{error}");
}
