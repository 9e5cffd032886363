//! A world's buildings, bridges, rows, roads, lakes and rivers, as meshes that are built as they come into view.

use std::sync::{Arc, OnceLock};

use nalgebra::{Point3, Vector3};
use upland_heightfield::{Area, Error, Tile};
use upland_mesh::{Bounds, Channels, Geometry, Image, Part, Pbr, Vertex};
use upland_scene::{Appearance, Blend, Covering, CoveringKind, Culling, Mesh, MeshSource, RoadFinish, Texture};
use upland_structures::{RoadVertex, Section, Sheet, WaterVertex, has_windows, paving_color, window_lights};
use upland_world::features::Paving;
use upland_world::settings::{Look, Water};
use upland_world::{Art, BuiltIn, World};

use crate::art;
use crate::layers::winter_snow_line;
use crate::shaded::Sun;
use crate::sunlight::Shadows;

/// Metres that a run of a road or a row may reach from the section that it belongs to, and that a roof, a pole or a
/// bridge may stand over the ground.
const RUN_REACH: f64 = 32.0;
const HEADROOM: f64 = 30.0;

/// Metres. A wider section is taken to have ground as high as any lake in it.
const WIDEST_WITHOUT_SHORE: f64 = 4096.0;

/// On roofs in winter.
const SNOW: [u8; 4] = [240, 244, 252, 255];

/// Metres: the finest detail from which walls are plain, and the wall that each light then stands for.
const FAR_WALLS: f64 = 1.5;
const FAR_BAY: f32 = 5.5;

/// What the brightest window gives off at night.
const WINDOW_LIGHT: f32 = 1.1;

pub(crate) struct Structures {
    world: World,
    look: Look,
    sun: Arc<Sun>,
    /// Of stones, and of earth. They are made when a road first needs them.
    grains: [OnceLock<Arc<Image>>; 2],
}

impl Structures {
    pub(crate) fn new(world: &World, look: Look, sun: &Arc<Sun>) -> Self {
        Self { world: world.clone(), look, sun: Arc::clone(sun), grains: Default::default() }
    }

    fn grain(&self, paving: Paving) -> Result<Arc<Image>, Error> {
        let (at, picture) = if paving == Paving::Dirt { (1, BuiltIn::Dirt) } else { (0, BuiltIn::Scree) };
        if let Some(grain) = self.grains[at].get() {
            return Ok(Arc::clone(grain));
        }
        let picture = art::image(&self.world, &Art::BuiltIn(picture)).map_err(Error::from_source)?;
        let mean = picture.resized(1, 1).sample([0.5; 2])[1].max(0.01);
        let grey = |x, y| [(f32::from(picture.pixel(x, y)[1]) * 0.5 / mean) as u8; 4];
        let grain = Image::from_fn(picture.width(), picture.height(), grey).with_channels(Channels::Rgb);
        Ok(Arc::clone(self.grains[at].get_or_init(|| Arc::new(grain))))
    }

    fn covering(&self, kind: CoveringKind, color: [f32; 3]) -> Appearance {
        let mut covering = Covering::new(kind);
        covering.lift = self.world.settings().view.pixel_error as f32;
        let mut appearance = Appearance::colored(color);
        appearance.covering = Some(covering);
        appearance.blend = Blend::Alpha;
        appearance.depth_write = false;
        appearance.lit = self.look != Look::Classic;
        appearance
    }

    fn road(&self, paving: Paving, sheet: Sheet<RoadVertex>, shade: &Shade) -> Result<Mesh, Error> {
        let finish = match paving {
            Paving::Asphalt => RoadFinish::Asphalt,
            Paving::Gravel => RoadFinish::Gravel,
            _ => RoadFinish::Dirt,
        };
        let mut appearance = self.covering(CoveringKind::Road(finish), paving_color(paving));
        appearance.texture = Some(Texture::new(self.grain(paving)?));
        let vertex = |from: &RoadVertex| {
            shade.on(Vertex::new(from.position).with_normal(from.normal).with_uv([from.across, from.along]))
        };
        let second_uv = |from: &RoadVertex| {
            [from.half_width, if from.has_markings || paving != Paving::Asphalt { from.clearance } else { 0.0 }]
        };
        Ok(Mesh::new(geometry(sheet, vertex, second_uv)?, appearance))
    }

    fn water(&self, sheet: Sheet<WaterVertex>, shade: &Shade) -> Result<Mesh, Error> {
        let water = inland_water(&self.world);
        let color = water.color.map(|part| f32::from(part) / 255.0);
        let mut appearance = self.covering(CoveringKind::Water { clarity: water.clarity }, color);
        appearance.culling = Culling::None;
        let vertex = |from: &WaterVertex| shade.on(Vertex::new(from.position).with_uv(from.flow));
        Ok(Mesh::new(geometry(sheet, vertex, |from| [from.depth, 0.0])?, appearance))
    }

    /// `finest` is the metres across the least thing that shows.
    fn part(&self, part: &Part, shade: &Shade, finest: f64) -> Result<Mesh, Error> {
        let is_far = finest >= FAR_WALLS;
        let mut mesh = Mesh::from(part);
        if self.look == Look::Rich {
            let snow_line = winter_snow_line(&self.world).map_or(f32::MAX, |line| line - shade.origin.y as f32);
            let dressed = |mut vertex: Vertex| {
                if vertex.normal[1] > 0.55 && vertex.position[1] > snow_line {
                    vertex.color = SNOW;
                }
                if is_far {
                    let [x, y, z] = vertex.position;
                    vertex.uv =
                        if vertex.normal[1].abs() < 0.1 { [(x + 0.6 * z) / FAR_BAY, y / FAR_BAY] } else { [0.0; 2] };
                }
                shade.on(vertex)
            };
            let vertices = part.geometry.vertices().iter().copied().map(dressed).collect();
            mesh.geometry =
                Geometry::new(vertices, part.geometry.triangles().to_vec()).map_err(Error::from_source)?.into();
            mesh.appearance.has_baked_sun = true;
            if self.sun.is_dark() && (is_far || has_windows(part)) {
                let mut lights = window_lights();
                // A far light is a point, and not a dull wash.
                lights.mipmaps = lights.mipmaps.filter(|_| finest < FAR_WALLS / 2.0);
                let mut pbr = Pbr::default();
                pbr.emissive = [WINDOW_LIGHT; 3];
                pbr.emissive_map = Some(lights);
                mesh.appearance.pbr = Some(Arc::new(pbr));
            }
        }
        Ok(mesh)
    }
}

/// How lakes and rivers look: as the sea does, if there is one.
pub(crate) fn inland_water(world: &World) -> Water {
    world.settings().water.clone().unwrap_or_else(|| {
        let mut fresh = Water::default();
        fresh.color = [26, 62, 68];
        fresh.clarity = 2.0;
        fresh
    })
}

fn geometry<V>(
    sheet: Sheet<V>,
    vertex: impl Fn(&V) -> Vertex,
    second_uv: impl Fn(&V) -> [f32; 2],
) -> Result<Geometry, Error> {
    let second_uvs = sheet.vertices.iter().map(second_uv).collect();
    Geometry::new(sheet.vertices.iter().map(vertex).collect(), sheet.triangles)
        .map(|geometry| geometry.with_second_uvs(second_uvs))
        .map_err(Error::from_source)
}

/// The lowest and the highest that the ground in `area` can be, from the coarsest tile alone.
fn height_span(root: &Tile, area: Area) -> [f64; 2] {
    let [columns, rows] = [0, 1].map(|axis| {
        let spacing = root.layout().cell_size()[axis] * f64::from(1u32 << root.key().level);
        let sample = |metres: f64| (metres / spacing).clamp(0.0, root.cells()[axis].into());
        sample(area.min[axis]) as i32..=sample(area.max[axis]).ceil() as i32
    });
    let heights = rows.flat_map(|row| columns.clone().map(move |column| root.sample(column, row)));
    let [lowest, highest] =
        heights.fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)]);
    [lowest - root.bounds().error, highest + root.bounds().error].map(f64::from)
}

/// The hills' shadows over one section.
struct Shade {
    origin: Point3<f64>,
    shadows: Option<Shadows>,
}

impl Shade {
    /// With the share of the sun that reaches it as its alpha.
    fn on(&self, mut vertex: Vertex) -> Vertex {
        let point = self.origin + Vector3::from(vertex.position).cast();
        // The foot of a wall is in the ground.
        let sun = self.shadows.as_ref().map_or(1.0, |shadows| shadows.sun_at(point.x, point.y as f32 + 1.0, point.z));
        vertex.color[3] = (sun * 255.0 + 0.5) as u8;
        vertex
    }
}

impl MeshSource for Structures {
    fn extent(&self) -> [f64; 2] {
        self.world.terrain().layout().extent()
    }

    fn bounds(&self, area: Area) -> Result<Option<Bounds>, Error> {
        let features = self.world.features();
        let terrain = self.world.terrain();
        let layout = terrain.layout();
        if !(features.has_structures_in(area) && layout.area().contains(area.min[0], area.min[1])) {
            return Ok(None);
        }
        let [across, up] = features.greatest_building();
        let reach = area.grown(RUN_REACH.max(across / 2.0));
        let [lowest, mut highest] = height_span(&*terrain.tile(layout.root())?, reach);
        if area.max[0] - area.min[0] <= WIDEST_WITHOUT_SHORE {
            highest = features.lakes_in(area).iter().map(|lake| lake.level()).fold(highest, f64::max);
        }
        let min = Point3::new(reach.min[0], lowest, reach.min[1]);
        Ok(Some(Bounds { min, max: Point3::new(reach.max[0], highest + up + HEADROOM, reach.max[1]) }))
    }

    fn revision(&self, area: Area) -> u64 {
        self.world.terrain().revision_in(area.grown(RUN_REACH)) ^ self.sun.get().1 << 32
    }

    fn build(&self, area: Area, finest: f64) -> Result<(Point3<f64>, Vec<Mesh>), Error> {
        let terrain = self.world.terrain();
        let layout = terrain.layout();
        let section = Section::build(&self.world.features(), terrain, area, finest)?;
        let origin = Point3::from(section.origin);
        if section.parts.is_empty() && section.roads.is_empty() && section.water.is_empty() {
            return Ok((origin, Vec::new()));
        }
        let reach = area.grown(RUN_REACH);
        let [min, max] = [reach.min, reach.max].map(|[x, z]| layout.clamp(x, z));
        let level = layout.level_with_spacing((area.max[0] - area.min[0]).max(128.0) / 32.0);
        let shadows =
            (self.look == Look::Rich).then(|| Shadows::over(terrain, self.sun.get().0, level, Area { min, max }));
        let shade = Shade { origin, shadows: shadows.transpose()? };

        let mut meshes =
            section.parts.iter().map(|part| self.part(part, &shade, finest)).collect::<Result<Vec<_>, _>>()?;
        for (paving, sheet) in section.roads {
            meshes.push(self.road(paving, sheet, &shade)?);
        }
        if !section.water.is_empty() {
            meshes.push(self.water(section.water, &shade)?);
        }
        Ok((origin, meshes))
    }
}
