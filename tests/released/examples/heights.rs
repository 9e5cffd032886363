//! Heights, slopes and rays from a `Vec`.

use nalgebra::{Point3, Vector3};
use upland_heightfield::{Error, Heightfield, Layout, Ray};

fn main() -> Result<(), Error> {
    // Three columns and two rows, 10 m apart. The first row is north.
    let heights = vec![0.0, 5.0, 20.0, 0.0, 5.0, 10.0];
    let ground = Heightfield::from_vec(Layout::new(3, 2, [10.0, 10.0])?, heights)?;

    println!("height {:?} m, and off the map {:?}", ground.height_at(5.0, 5.0), ground.height_at(-1.0, 5.0));
    if let Some(spot) = ground.ground_at(15.0, 2.0) {
        println!("slope {:.1} degrees", spot.slope().to_degrees());
    }
    if let Some(hit) = ground.cast_ray(&Ray::new(Point3::new(0.0, 8.0, 2.0), Vector3::x())) {
        println!("a level ray meets the hill after {:.2} m", hit.distance);
    }
    Ok(())
}
