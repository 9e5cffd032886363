//! Settings, scatter, packs and saved edits.

use std::path::Path;

use upland_heightfield::{Area, Edit, History, Placement, Placements, Region};
use upland_world::settings::{CellSize, LampKind, Look};
use upland_world::*;

fn made() -> (tempfile::TempDir, World) {
    let folder = tempfile::tempdir().unwrap();
    let hills: Vec<u8> = (0..300 * 300)
        .flat_map(|at| (((at % 300) as f32 / 25.0).sin() * 9.0 + (at / 300) as f32 * 0.13 - 4.0).to_le_bytes())
        .collect();
    std::fs::write(folder.path().join("hills.r32"), hills).unwrap();
    std::fs::write(folder.path().join("trees.csv"), "x,z,height\n10.5,20,8\n300,300.25,12\n-5,0,3\n").unwrap();
    let text = "[terrain]\nheightmap = 'hills.r32'\ncell_size = 2\n[[foliage]]\ngrows = 'everywhere'\ndensity = 200\n[[foliage]]\npositions = 'trees.csv'\n";
    std::fs::write(folder.path().join("world.toml"), text).unwrap();
    let world = open(folder.path()).unwrap();
    (folder, world)
}

fn open(path: &Path) -> Result<World, Error> {
    World::open(path, &Overrides::default())
}

fn plants(world: &World, kind: usize, area: Area) -> Vec<Placement> {
    let mut found = Vec::new();
    world.plants()[kind].within(area, 0, &mut found).unwrap();
    found.sort_by(|a, b| a.position.x.total_cmp(&b.position.x).then(a.position.z.total_cmp(&b.position.z)));
    found
}

const ALL: Area = Area { min: [0.0; 2], max: [600.0; 2] };

fn contents(world: &World) -> Result<(Region, [Vec<Placement>; 2]), upland_heightfield::Error> {
    Ok((world.terrain().region(ALL)?, [0, 1].map(|kind| plants(world, kind, ALL))))
}

#[test]
fn settings_read_alike_however_they_are_typed() {
    let typed = "\u{feff}My world\r\n\r\nFormat = 1\r\n[Terrain]\r\nHeightmap = “Maps\\new\\Top.png”\r\ncell_size = 2,5 # m\r\nheight_range = [0,5; 400]\r\n[VIEW]\r\nlook = \"Plain\"\r\n";
    let settings = Settings::from_toml(typed.as_bytes()).unwrap();
    assert_eq!(
        (&*settings.terrain.heightmap, settings.terrain.cell_size),
        ("Maps/new/Top.png", Some(CellSize::Square(2.5)))
    );
    assert_eq!((settings.terrain.height_range, settings.view.look), (Some([0.5, 400.0]), Look::Plain));
    assert_eq!(Settings::from_toml(settings.to_toml().as_bytes()).unwrap(), settings);
}

#[test]
fn a_quoted_name_keeps_its_curly_quotes_and_an_option_overrides_the_file_even_with_the_default() {
    let grid = b"ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\nnodata_value -1\n5 5\n5 -1\n";
    let text = "[terrain]\nheightmap = \"Bob’s map.asc\"\nvoids = 'holes'";
    let [holed, filled] = [None, Some(upland_formats::Voids::Fill)].map(|voids| {
        let mut overrides = Overrides::default();
        overrides.heightmap.voids = voids;
        let world = World::from_files(&[("world.toml", text.as_bytes()), ("Bob’s map.asc", grid)], &overrides);
        world.unwrap().terrain().height_at(5.0, 5.0).unwrap()
    });
    assert_eq!((holed, filled), (None, Some(5.0)));
}

#[test]
fn scaled_whole_numbers_pack_exactly_into_less_room_than_their_floats() {
    let folder = tempfile::tempdir().unwrap();
    let values = (0..257 * 257).map(|at| {
        (30_000.0 + 9000.0 * Noise::new(1).layered(f64::from(at % 257) / 90.0, f64::from(at / 257) / 90.0, 5)) as u16
    });
    let [source, whole, floats] = ["map.r16", "whole.upland", "floats.upland"].map(|name| folder.path().join(name));
    std::fs::write(&source, values.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let world = open(&source).unwrap();
    world.pack(&whole, &mut |_| ()).unwrap();
    World::new(world.terrain().clone(), world.settings().clone()).unwrap().pack(&floats, &mut |_| ()).unwrap();
    assert_eq!(open(&whole).unwrap().terrain().region(ALL).unwrap(), world.terrain().region(ALL).unwrap());
    assert!(whole.metadata().unwrap().len() * 10 < floats.metadata().unwrap().len() * 7);
}

#[test]
fn a_mistake_shows_its_line_and_the_nearest_key() {
    let cases = [
        (
            "[terrain]\n\ncel_size = 2",
            "line 3: there is no key `cel_size` here: did you mean `cell_size`?\n  3 | cel_size = 2",
        ),
        ("[veiw]", "did you mean `view`"),
        ("[view]\nlook = 'plane'", "did you mean `plain`"),
        ("[view]\nfov = 0", "line 2: fov must be from 1 to 150"),
        ("[view]\nhour = nan", "line 2: hour must be"),
        ("[terrain]\nheight_range = [0,0, 400,0]", "semicolon"),
        ("[view]\nvisibility = 10,000", "line 2: this comma may part thousands"),
        ("[terrain]\nheight_range = [0; 1,200]", "line 2: this comma may part thousands"),
        ("[[foliage]]\nheight = [150, 200]\ndensity = 120", "line 3: density must be"),
        ("[[terrain.layers]]\nmask_channel = 'red'", "line 2: mask_channel must be left out where there is no mask"),
        ("[[foliage]]\npositions = 'a.csv'\nmask = 'a.png'", "line 3: mask must be left out where there are positions"),
        ("[[lights]]\nposition = [1, 2]\n[[lights]]\nlift = 3", "line 3: light 2 has no place"),
        ("[[lights]]\nposition = [1, 2]\nkind = 'spott'", "did you mean `spot`"),
        ("[[lights]]\nposition = [1, 2]\nangle = 120", "line 3: angle must be from 1 to 89"),
        ("[[lights]]\nposition = [1, 2]\nrange = 0", "line 3: range must be"),
        ("format = 2\nnovelty = 1", "format 2 is newer"),
    ];
    for (text, expected) in cases {
        let message = Settings::from_toml(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn trees_stand_on_the_ground_at_their_density_whatever_area_is_asked_for() {
    let (_folder, world) = made();
    let (all, part) = (plants(&world, 0, ALL), Area { min: [100.3, 250.0], max: [290.0, 301.7] });
    assert!((all.len() as f64 / 35.76 / 200.0 - 1.0).abs() < 0.02);
    assert_eq!(
        plants(&world, 0, part),
        all.iter().copied().filter(|tree| part.contains(tree.position.x, tree.position.z)).collect::<Vec<_>>()
    );
    let listed = plants(&world, 1, ALL);
    assert!(listed.len() == 2 && world.warnings()[0].starts_with("1 trees"));
    assert!(
        all.iter().chain(&listed).all(|tree| world
            .terrain()
            .ground_at(tree.position.x, tree.position.z)
            .unwrap()
            .unwrap()
            .height
            == tree.position.y)
    );
}

#[test]
fn trees_follow_edits_and_holes_and_saved_edits_load_exactly() {
    let ((folder, world), mut history) = (made(), History::default());
    let before = plants(&world, 0, ALL);
    history.apply(world.terrain(), &Edit::Raise { centre: [256.0, 256.0], radius: 40.0, height: 3.0 }).unwrap();
    history.apply(world.terrain(), &Edit::OpenHole { centre: [256.0, 256.0], radius: 15.0 }).unwrap();
    let (after, out) =
        (plants(&world, 0, ALL), |tree: &&Placement| (tree.position.x - 256.0).hypot(tree.position.z - 256.0));
    assert!(before.iter().filter(|tree| out(tree) > 43.0).eq(after.iter().filter(|tree| out(tree) > 43.0)));
    assert!(
        after.iter().all(|tree| out(&tree) > 13.0)
            && after.iter().filter(|tree| out(tree) < 30.0).all(|tree| !before.contains(tree))
    );

    let (path, pack) = (folder.path().join("dug"), folder.path().join("a.upland"));
    world.save_edits(&history, &path).unwrap();
    world.pack(&pack, &mut |_| ()).unwrap();
    let streamed = open(&pack).unwrap();
    let mut loaded = History::default();
    streamed.load_edits(&path, &mut loaded).unwrap();
    assert_eq!(contents(&streamed).unwrap(), contents(&world).unwrap());
    while loaded.undo(streamed.terrain()).unwrap() {}
    assert_eq!(plants(&streamed, 0, ALL), before);
}

#[test]
fn a_pack_is_exact_and_reproducible_and_damage_is_never_read_as_ground() {
    let (folder, world) = made();
    let [path, again] = ["a.upland", "b"].map(|name| folder.path().join(name));
    world.pack(&path, &mut |_| ()).unwrap();
    open(&path).unwrap().pack(&again, &mut |_| ()).unwrap();
    let (whole, expected) = (std::fs::read(&path).unwrap(), contents(&world).unwrap());
    assert!(whole == std::fs::read(&again).unwrap() && contents(&open(&again).unwrap()).unwrap() == expected);
    assert!(world.pack(folder.path().join("trees.csv"), &mut |_| ()).is_err());
    for at in (0..whole.len()).step_by(whole.len() / 40).chain((0..24).chain(whole.len() - 24..whole.len())) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x20;
        for damaged in [&flipped[..], &whole[..at]] {
            std::fs::write(&path, damaged).unwrap();
            assert!(
                open(&path).ok().and_then(|world| contents(&world).ok()).is_none_or(|read| read == expected),
                "byte {at}"
            );
        }
    }
    std::fs::write(&path, [&whole[..8], &[9], &whole[9..]].concat()).unwrap();
    assert!(open(&path).unwrap_err().to_string().contains("pack format 9 is newer"));
}

#[test]
fn lights_are_kept_in_packs_and_likely_mistakes_in_them_are_warned_of() {
    let (folder, _) = made();
    let text = "[terrain]\nheightmap = 'hills.r32'\n[[lights]]\nposition = [5, 6]\nkind = 'spot'\ncolor = [9, 8, 7]\n\
                [[lights]]\nposition = [-5, 6]\nangle = 20";
    std::fs::write(folder.path().join("world.toml"), text).unwrap();
    let world = open(folder.path()).unwrap();
    let spot = &world.settings().lights[0];
    assert_eq!((spot.kind, spot.color, spot.position), (LampKind::Spot, [9, 8, 7], [5.0, 6.0]));
    let warnings = world.warnings().join("\n");
    assert!(warnings.contains("light 2 is off the map") && warnings.contains("light 2 shines every way"), "{warnings}");
    let pack = folder.path().join("lit.upland");
    world.pack(&pack, &mut |_| ()).unwrap();
    assert_eq!(open(&pack).unwrap().settings().lights, world.settings().lights);
}

#[test]
fn a_missing_texture_is_named_and_so_is_a_file_outside_the_folder() {
    let (folder, _) = made();
    let inner = folder.path().join("inner");
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(inner.join("world.toml"), "[terrain]\nheightmap = '../hills.r32'").unwrap();
    assert_eq!(
        open(&inner).unwrap().inputs_outside_folder(),
        [folder.path().join("hills.r32").canonicalize().unwrap()]
    );
    std::fs::write(
        inner.join("world.toml"),
        "[terrain]\nheightmap = '../hills.r32'\n[[foliage]]\ntexture = 'lost.png'",
    )
    .unwrap();
    assert!(open(&inner).unwrap_err().to_string().contains("lost.png: no such file"));
}

#[test]
fn a_new_folder_has_a_walkable_start_and_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    create_folder(folder.path(), 3, 129).unwrap();
    let world = open(folder.path()).unwrap();
    let start = world.start().unwrap();
    assert!(
        world
            .terrain()
            .ground_at(start.x, start.z)
            .unwrap()
            .is_some_and(|ground| ground.height > 0.0 && ground.steepness() < 0.7)
    );
    assert!(create_folder(folder.path(), 4, 33).unwrap_err().to_string().contains("left alone"));
}

#[test]
fn every_key_is_in_the_manual() {
    let read = |path: &str| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let manual = read("../../docs/world.md") + &read("../../docs/features.md");
    let source = read("src/settings/mod.rs") + &read("../features/src/definition.rs");
    let fields = source
        .lines()
        .filter(|line| {
            line.contains(" = ") && line.starts_with("        ") && line.ends_with(',') && !line.contains('$')
        })
        .filter_map(|line| line.trim().split_once(": "));
    let missing: Vec<&str> = fields
        .map(|(key, _)| key)
        .filter(|key| !manual.contains(&format!("`{key}`")) && !manual.contains(&format!("{key}]")))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}
