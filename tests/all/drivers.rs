//! The program on drivers that offer little, and on the path that a GPU takes.

use std::path::Path;
use std::process::Command;

use upland_app::formats::read_texture;
use upland_app::mesh::Image;
use upland_app::prelude::*;

use crate::pictures::difference;
use crate::{in_project, upland};

const SIZE: [usize; 2] = [96, 54];

/// Level ground with a lamp and some trees, as `world.toml`.
fn plain(trees: u32) -> Outcome<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("flat.csv"), format!("{}0\n", "0,".repeat(64)).repeat(65))?;
    let world = format!(
        "[terrain]\nheightmap = 'flat.csv'\ncell_size = 16\n[[lights]]\nposition = [512, 500]\n\
         [[foliage]]\ngrows = 'everywhere'\ndensity = {trees}"
    );
    std::fs::write(folder.path().join("world.toml"), world)?;
    Ok(folder)
}

/// The picture from 2 m up, and its depths.
fn shot(mut program: Command, folder: &Path, quality: &str) -> Outcome<(Image, Vec<f32>)> {
    let size = format!("{}x{}", SIZE[0], SIZE[1]);
    program.args(["shot", ".", "-o", "a.png", "--depth", "a.f32", "--pose", "512,2,512,0,0", "--size", &size]);
    let output = program.args(["--quality", quality]).current_dir(folder).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let depths =
        std::fs::read(folder.join("a.f32"))?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    Ok((read_texture(&std::fs::read(folder.join("a.png"))?)?, depths))
}

#[test]
fn high_quality_needs_no_more_than_opengl_3_3_core_or_what_macos_has() -> Outcome {
    let folder = plain(3)?;
    let (whole, _) = shot(upland(), folder.path(), "high")?;
    for driver in ["core", "apple"] {
        let mut limited = Command::new(in_project("tests/platforms/limited-gl"));
        limited.arg(driver).arg(upland().get_program());
        let difference = difference(&whole, &shot(limited, folder.path(), "high")?.0);
        assert!(difference < 3.0, "{driver} differs by {difference}");
    }
    Ok(())
}

#[test]
fn depth_is_that_of_each_pixels_middle_even_with_multisampling() -> Outcome {
    let (_, depths) = shot(upland(), plain(0)?.path(), "high")?;
    let fov = upland_app::world::Settings::default().view.fov.to_radians() as f32;
    let focal = SIZE[1] as f32 / 2.0 / (fov / 2.0).tan();
    for (row, depths) in depths.chunks(SIZE[0]).skip(SIZE[1] / 2).enumerate() {
        let expected = 2.0 * focal / (row as f32 + 0.5);
        assert!(depths.iter().all(|depth| (depth / expected - 1.0).abs() < 0.01), "not {expected}: {depths:?}");
    }
    Ok(())
}

#[test]
fn the_environment_can_force_the_path_of_a_gpu() -> Outcome {
    let folder = plain(3)?;
    let [own, forced] = ["0", "1"].map(|is_forced| {
        let mut program = upland();
        program.env("UPLAND_GPU_PATH", is_forced).env("LIBGL_ALWAYS_SOFTWARE", "1");
        shot(program, folder.path(), "low")
    });
    let difference = difference(&own?.0, &forced?.0);
    assert!(difference < 3.0, "{difference}");
    assert!(difference > 0.0 || !upland_app::offscreen_renderer()?.is_software());
    Ok(())
}
