//! Fixed views of the built-in world, rendered by `upland shot`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use upland_world::{Overrides, World};

use crate::commands::{build_upland, output, target};
use crate::{root, system};

/// A name, the hour, and x, z, height over the ground, yaw and pitch.
const VIEWS: [(&str, f32, [f64; 5]); 8] = [
    ("wood", 10.0, [2000.0, 3250.0, 1.7, 10.0, 4.0]),
    ("meadow", 9.5, [1900.0, 3500.0, 1.7, 0.0, 3.0]),
    ("shore", 15.0, [2960.0, 3480.0, 1.7, 20.0, 2.0]),
    ("cliff", 12.0, [1500.0, 2350.0, 1.7, -20.0, 8.0]),
    ("summit", 15.5, [1600.0, 1560.0, 33.0, 200.0, -20.0]),
    ("air", 15.5, [2600.0, 3700.0, 330.0, 25.0, -13.0]),
    ("morning", 6.8, [2000.0, 3000.0, 60.0, -60.0, -3.0]),
    ("sunset", 17.5, [2150.0, 3200.0, 70.0, 72.0, -3.0]),
];

/// One of the fixed views, as `upland` takes it.
pub(crate) struct View {
    pub(crate) name: &'static str,
    pub(crate) hour: String,
    pub(crate) pose: String,
}

pub(crate) fn views() -> Result<Vec<View>> {
    let island = World::open(root().join("assets"), &Overrides::default())?;
    let view = |(name, hour, [x, z, above, yaw, pitch]): (_, f32, [f64; 5])| {
        let y = f64::from(island.terrain().height_at(x, z)?.unwrap_or(0.0).max(0.0)) + above;
        Ok(View { name, hour: hour.to_string(), pose: format!("{x},{y:.2},{z},{yaw},{pitch}") })
    };
    VIEWS.into_iter().map(view).collect()
}

pub(crate) fn render(worlds: &[PathBuf]) -> Result<()> {
    system::require(&[system::OPENGL])?;
    let (upland, folder) = (build_upland()?, target().join("gallery"));
    std::fs::create_dir_all(&folder)?;
    for View { name, hour, pose } in views()? {
        let picture = folder.join(name).with_extension("png");
        output(Command::new(&upland).args(["shot", "--pose", &pose, "--hour", &hour, "-o"]).arg(&picture))?;
        println!("{name:8} upland shot --pose {pose} --hour {hour}");
    }
    for (world, hour) in worlds.iter().flat_map(|world| ["8", "12", "17.5"].map(|hour| (world, hour))) {
        let picture = folder.join(format!("{}-{hour}.png", world.file_stem().unwrap_or_default().display()));
        output(Command::new(&upland).arg("shot").arg(world).args(["--hour", hour, "-o"]).arg(picture))?;
    }
    println!("The pictures are in {}", folder.display());
    Ok(())
}
