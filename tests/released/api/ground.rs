//! `stream`, `heightfield`, `formats` and `world`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Poll;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use upland_formats as formats;
use upland_heightfield::{
    Area, Edit, Error, Follower, Ground, Heightfield, History, Layout, Placement, Placements, Procedural, Ray, RayHit,
    Refined, Region, Sampled, Samples, Subsampled, Surface, TILE_CELLS, Terrain, Tile, TileBounds, TileKey, TileSource,
};
use upland_mesh::{Image, Model};
use upland_sim::Outcome;
use upland_stream::{Cache, Footprint};
use upland_world::settings::{self, Camera, CellSize, Grows, Look, Quality, Solid, TreeShape};
use upland_world::{Art, BuiltIn, Noise, Overrides, PlacedProp, Plants, Provenance, Sampling, Settings, Start, World};

use super::is_shared;

struct Own(Layout);

impl Footprint for Own {
    fn bytes(&self) -> usize {
        0
    }
}

impl TileSource for Own {
    fn layout(&self) -> Layout {
        self.0
    }

    fn tile(&self, key: TileKey) -> Result<Tile, Error> {
        Ok(Tile::from_fn(self.0, key, 0.0, |column: u32, row: u32| (column + row) as f32)?.with_holes(|_, _| false))
    }
}

impl Samples for Own {
    fn layout(&self) -> Layout {
        self.0
    }

    fn read(&self, _column: u32, _row: u32, _out: &mut [f32]) -> Result<(), Error> {
        Err(Error::from_source("offline"))
    }
}

impl Placements for Own {
    fn within(&self, _area: Area, _level: u8, out: &mut Vec<Placement>) -> Result<(), Error> {
        let mut tree = Placement::new(Point3::origin(), 1.0);
        [tree.height, tree.yaw, tree.tint, tree.shade] = [1.0f32; 4];
        out.push(tree);
        Ok(())
    }

    fn tallest(&self) -> f32 {
        1.0
    }
}

impl Surface for Own {
    fn layout(&self) -> Layout {
        self.0
    }

    fn ground(&self, _x: f64, _z: f64) -> Result<Option<Ground>, Error> {
        Ok(None)
    }
}

fn stream(layout: Layout) {
    let cache = Cache::<u32, Own, String>::new(1 << 20);
    let _: Result<Arc<Own>, String> = cache.get(1, || Ok(Arc::new(Own(layout))));
    let _: Poll<Result<Arc<Own>, String>> = cache.poll(2, 0.5, || move || Ok(Arc::new(Own(layout))));
    let _: Option<Arc<Own>> = cache.peek(1);
    cache.set_budget(cache.budget() - cache.bytes());
}

fn heightfield() -> Result<(), Error> {
    is_shared::<(Heightfield, Terrain, Tile, History, Error)>();
    let layout: Layout = Layout::new(TILE_CELLS, 9, [1.0, 2.0])?;
    let _: [u32; 2] = [layout.columns(), layout.rows()];
    let _: [[f64; 2]; 3] = [layout.cell_size(), layout.extent(), layout.clamp(0.0, 0.0)];
    let area = Area { min: [0.0; 2], max: [1.0; 2] }.grown(1.0);
    let _: bool = area.contains(0.0, 0.0) && area.touches(&Area::around(0.0, 0.0, 1.0)) && layout.contains(0.0, 0.0);
    let key = TileKey { level: layout.level_with_spacing(layout.spacing(0)), x: 0, z: 0 }.parent();
    let _: Vec<TileKey> = layout.tiles(0).chain(layout.tiles_in(0, area)).chain(layout.children(key)).collect();
    let _: [Option<TileKey>; 2] = [layout.tile_at(0, 0.0, 0.0), Some(layout.root())];

    let map = Heightfield::from_fn(layout, |_, _| 0.0)?;
    let map = Heightfield::from_vec(layout, Heightfield::from_slice(layout, map.heights())?.heights().to_vec())?;
    let ray = Ray::between(Point3::origin(), Ray::new(Point3::origin(), Vector3::x()).point_at(1.0)).limited_to(1.0);
    let _: (Option<f32>, [f32; 2]) = (map.height_at(0.0, 0.0), map.height_span());
    map.heights_at(&[[0.0; 2]], &mut [0.0f32])?;
    if let (Some(ground), Some(RayHit { distance, point, normal, .. })) = (map.ground_at(0.0, 0.0), map.cast_ray(&ray))
    {
        let _: [f64; 7] =
            [ground.height, ground.gradient[0], ground.slope(), ground.steepness(), distance, point.x, normal.x];
        let _: UnitQuaternion<f64> = ground.resting_rotation(ground.normal().y);
    }
    let _: Point3<f64> = Follower::new(1.0).eased(0.1).follow(&map, ray.origin(), 0.1)?;

    let _ = Terrain::new(Own(layout));
    let _ = Terrain::new(Sampled::new(Subsampled::new(Own(layout), 0.5)?)?);
    let _ = Terrain::new(Procedural::new(layout, |_: f64, _: f64| 0.0f32, |_: f64| 0.0f32));
    let terrain = Terrain::new(Refined::new(Terrain::from(map), 4, 1)?).unedited();
    terrain.set_budget(terrain.bytes());
    let _: Option<f32> = terrain.height_at(0.0, 0.0)?;
    let _: Option<Ground> = terrain.ground_at(0.0, 0.0)?;
    let _: Option<RayHit> = terrain.cast_ray(&ray)?;
    let _: Poll<Result<Option<Ground>, Error>> = terrain.poll_ground_at(0.0, 0.0);
    let _: Poll<Result<Arc<Tile>, Error>> = terrain.poll_tile(key, 0.0);
    let tile: Arc<Tile> = terrain.tile(key)?;
    let _: [u64; 4] = [terrain.revision(), terrain.revision_of(key), terrain.revision_in(area), tile.revision()];
    let TileBounds { lowest, highest, error } = tile.bounds();
    Tile::from_samples(tile.layout(), tile.key(), tile.samples().to_vec(), TileBounds { lowest, highest, error })?;
    let _: (f32, f64, f64, bool, Area) = (tile.sample(0, 0), tile.x(0), tile.z(0), tile.is_hole(0, 0), tile.area());

    let mut history = History::default();
    let centre = [0.0; 2];
    for edit in [
        Edit::Raise { centre, radius: 1.0, height: 1.0 },
        Edit::Smooth { centre, radius: 1.0 },
        Edit::Flatten { centre, radius: 1.0, height: 1.0 },
        Edit::Crater { centre, radius: 1.0, depth: 1.0 },
        Edit::Road { points: vec![Point3::origin()], width: 1.0 },
        Edit::OpenHole { centre, radius: 1.0 },
        Edit::CloseHole { centre, radius: 1.0 },
    ] {
        history.apply(&terrain, &edit)?;
    }
    let region: Region = terrain.region(area)?;
    let copy = Region::new(region.first(), region.size(), region.heights().to_vec(), region.holes().to_vec())?;
    history.apply_region(&terrain, copy)?;
    let _: bool = history.undo(&terrain)? && history.redo(&terrain)? && history.regions().len() > 0;
    Ok(())
}

fn formats(path: &Path, out: &mut Vec<u8>) -> Result<(), formats::Error> {
    use formats::{Column, Encoding, HeightFormat, HeightUnit, Heightmap, MapUnit, RawType, Scaling, Voids};
    let mut options = formats::Options::default();
    [options.cell_size, options.height_range] = [Some([1.0f64; 2]); 2];
    options.encoding = Some(Encoding::Terrarium);
    options.raw_size = Some([2u32; 2]);
    options.raw_type = None::<RawType>;
    options.flip_rows = true;
    options.height_unit = None::<HeightUnit>;
    options.map_unit = Some(MapUnit::Degrees);
    options.voids = Some(Voids::Holes);
    let bytes: Vec<u8> = formats::read_file(path)?;
    let _: Heightfield = Heightmap::from_bytes(&bytes, "a.png", &options)?.to_heightfield()?;
    let map = Heightmap::open(path, &options)?;
    let report: &formats::Report = map.report();
    let _: (formats::Format, [f32; 2], u64, bool) =
        (report.format, report.height_span, report.voids, report.has_elevations);
    let _: (&[formats::Assumption], &[formats::Warning]) = (&report.assumptions, &report.warnings);
    let _: f32 = Scaling { scale: report.scaling.scale, offset: 0.0 }.metres(1.0);
    let inputs: Vec<PathBuf> = map.files().to_vec();
    let terrain: Terrain = map.into_terrain()?;
    let format = HeightFormat::of(path).unwrap_or(HeightFormat::R32);
    formats::check_writable(path, &inputs)?;
    let _: [f32; 2] = formats::write_atomically(path, &inputs, |out| formats::write_heights(&terrain, format, out))?;

    let formats::ModelFile { model, ignored_extensions, .. } =
        formats::read_model(&bytes, &mut |_: &str| Ok(Vec::new()))?;
    let _: (&Model, Vec<String>) = (&model, ignored_extensions);
    formats::write_glb(&model, out)?;
    formats::write_obj(&model.parts[0].geometry, out)?;
    let image: Image = formats::read_texture(&bytes)?;
    formats::write_png(&image, out)?;
    let mut table = formats::TableReader::new([Column::required(&["x"]), Column::optional(&["z"], 0.0)]);
    let _: Option<[f64; 2]> = table.read(&formats::decode_text(&bytes))?;
    let _: u64 = formats::Source::open(path)?.length() + formats::Source::from_bytes(&bytes).length();
    table.finish().map_err(|error| error.in_file(path))
}

fn settings() -> Result<String, upland_world::Error> {
    let mut all: Settings = Settings::from_toml(b"")?;
    [all.format, all.seed, all.terrain.refine, all.terrain.refine_version] = [1u32; 4];
    all.terrain.heightmap = String::new();
    all.terrain.cell_size = Some(CellSize::Square(1.0));
    all.terrain.resolution = 1.0f64;
    all.terrain.color_map = Some(String::new());

    let mut layer = settings::Layer::default();
    layer.texture = Art::BuiltIn(BuiltIn::Grass);
    [layer.tile, layer.curvature, layer.coverage, layer.relief] = [1.0f32; 4];
    [layer.slope, layer.altitude] = [Some([0.0f32; 2]); 2];
    layer.under_trees = true;
    layer.mask = Some(String::new());
    all.terrain.layers = vec![layer];

    let mut foliage = settings::Foliage::default();
    foliage.model = Some(Art::File(String::new()));
    [foliage.texture, foliage.positions] = [Some(String::new()), None];
    foliage.shape = TreeShape::Billboard;
    foliage.density = Some(1.0f64);
    [foliage.height, foliage.slope] = [[1.0f32; 2]; 2];
    foliage.grows = Grows::Everywhere;
    foliage.solid = if foliage.is_tree() { Solid::Boulder } else { Solid::None };
    [foliage.clumping, foliage.radius, foliage.sway] = [0.0f32; 3];
    all.foliage = vec![foliage];

    let mut prop = settings::Prop::default();
    prop.model = String::new();
    prop.position = [0.0f64; 2];
    [prop.lift, prop.yaw, prop.scale] = [1.0f64; 3];
    prop.solid = true;
    all.props = vec![prop];

    let mut water = settings::Water::default();
    water.level = 0.0f64;
    water.color = [0u8; 3];
    water.clarity = 1.0f32;
    all.water = Some(water);

    let walker: &mut settings::Walker = &mut all.walker;
    walker.start = Some([0.0f64; 2]);
    walker.yaw = Some(0.0f64);
    [walker.height, walker.radius, walker.walk_speed, walker.run_speed] = [1.0f64; 4];
    [walker.jump_height, walker.max_slope, walker.step_height] = [1.0f64; 3];

    let view: &mut settings::View = &mut all.view;
    view.look = Look::Classic;
    view.quality = Quality::Auto;
    view.camera = Camera::Fly;
    [view.pixel_error, view.fov] = [1.0f64; 2];
    [view.hour, view.clouds, view.wind] = [1.0f32; 3];
    view.memory = Some(view.budget() as u32);
    view.visibility = Some(1.0f32);
    all.check()?;
    Ok(all.to_toml())
}

fn world(path: &Path, history: &mut History) -> Outcome {
    is_shared::<(World, Plants, Settings, upland_world::Error)>();
    let mut overrides = Overrides::default();
    overrides.heightmap = formats::Options::default();
    [overrides.refine, overrides.memory] = [Some(1u32); 2];
    [overrides.resolution, overrides.tree_density, overrides.pixel_error, overrides.fov] = [Some(1.0f64); 4];
    [overrides.texture, overrides.tree_texture, overrides.trees] = [Some(PathBuf::new()), None, None];
    overrides.start = Some([0.0f64; 2]);
    overrides.look = Some(Look::Plain);
    overrides.quality = Some(Quality::High);
    overrides.hour = Some(1.0f32);
    overrides.check()?;

    upland_world::create_folder(path, 1, 257)?;
    World::from_files(&[("world.toml", b"")], &overrides)?;
    World::new(upland_world::generate(1, 257)?.into(), Settings::default())?;
    let world: World = World::natural(World::open(path, &overrides)?.terrain().clone(), Some(0.0))?.clone();
    let _: (&Settings, Option<f64>, Vec<String>) = (world.settings(), world.water_level(), world.warnings());
    let _: (Option<&Arc<Image>>, Option<&Arc<Model>>) = (world.image("a"), world.model("b"));
    let _: [&[PathBuf]; 2] = [world.inputs(), world.inputs_outside_folder()];
    let Provenance { height_span, voids, has_elevations, report, .. } = world.provenance().clone();
    let _: ([f32; 2], u64, bool, Option<formats::Report>) = (height_span, voids, has_elevations, report);
    let Start { x, z, yaw, .. } = world.start()?;
    let _: [f64; 4] = [x, z, yaw, world.walkable_share()?];
    let plants: &[Arc<Plants>] = world.plants();
    let _: Arc<dyn Placements> = plants[0].clone();
    for PlacedProp { settings, model, pose, .. } in world.props()? {
        let _: (&settings::Prop, &Arc<Model>, Isometry3<f64>) = (settings, model, pose);
    }
    let sampling = Sampling { first: [0.0; 2], spacing: [1.0; 2], size: [1; 2], heights: &[0.0], steepness: &[0.0] };
    let _: Vec<f32> = world.tree_cover(&sampling);
    let noise = Noise::new(1).variant(2);
    let _: [f32; 3] = [noise.at(x, z), noise.layered(x, z, 2), noise.draws([0, 0])[3]];
    world.save_edits(history, path)?;
    world.load_edits(path, history)?;
    if let Err(error) = world.pack(path, &mut |_: f64| ()) {
        let _: (Option<&Path>, bool) = (error.path(), matches!(error.reason(), upland_world::Error::Exists));
    }
    Ok(())
}
