//! Particles, as they are drawn.

use upland_app::mesh::Image;
use upland_app::prelude::*;
use upland_app::world::features::{Emitter, EmitterKind, Operation};
use upland_app::{Pose, Studio};

use crate::pictures::{brightness, daylight, difference, grey_world, picture, studio};

/// Looking north at a point 6 m ahead, on level grey ground.
fn scene(text: &str) -> Outcome<(World, Studio)> {
    let world = grey_world(|_, _| 0.0, text)?;
    let studio = studio(&world, Pose::new([256.0, 1.6, 262.0], 0.0, 0.0))?;
    Ok((world, studio))
}

fn emitter(kind: &str) -> String {
    format!("[[emitters]]\nkind = '{kind}'\nposition = [256, 256]\n")
}

/// The pixels that differ, as they are in the first picture, and their mean column.
fn changed(with: &Image, without: &Image) -> (Vec<[u8; 4]>, f64) {
    let pairs = with.pixels().iter().zip(without.pixels()).enumerate();
    let differing: Vec<_> = pairs.filter(|(_, (a, b))| (0..3).any(|part| a[part].abs_diff(b[part]) > 6)).collect();
    let columns = differing.iter().map(|(at, _)| (at % with.width() as usize) as f64).sum::<f64>();
    (differing.iter().map(|(_, (pixel, _))| **pixel).collect(), columns / differing.len() as f64)
}

#[test]
fn every_kind_of_emitter_shows_in_every_look_and_is_undone_without_a_trace() -> Outcome {
    use EmitterKind::{Dust, Fire, Rain, Smoke, Snow, Splash};
    for look in ["rich", "plain"] {
        let (world, mut studio) = scene(&format!("look = '{look}'"))?;
        let without = picture(&mut studio)?;
        for kind in [Smoke, Fire, Dust, Splash, Rain, Snow] {
            let change = world.apply(Operation::add(Emitter::at([256.0; 2], kind)))?;
            let first = picture(&mut studio)?;
            assert!(changed(&first, &without).0.len() > 150, "{kind:?} in the {look} look");
            studio.advance_particles(0.2)?;
            assert!(changed(&picture(&mut studio)?, &first).0.len() > 20, "{kind:?} stands still");
            world.apply(change.into_undo())?;
            // The ground dries, and the eye gets used to the sun again.
            studio.advance_particles(100.0)?;
            assert_eq!(difference(&picture(&mut studio)?, &without), 0.0, "{kind:?}");
        }
    }
    Ok(())
}

#[test]
fn smoke_is_lit_and_blown_while_fire_shines_and_lights_the_ground() -> Outcome {
    let seen = |view: &str, kind: &str| -> Outcome<_> {
        let with = picture(&mut scene(&format!("{view}\n{}", emitter(kind)))?.1)?;
        Ok(changed(&with, &picture(&mut scene(view)?.1)?))
    };
    let (by_day, still) = seen("hour = 12\nwind = 0", "smoke")?;
    let (by_night, _) = seen("hour = 0\nwind = 0", "smoke")?;
    let [day, night] =
        [by_day, by_night].map(|pixels| pixels.iter().map(|pixel| usize::from(pixel[0])).sum::<usize>() / pixels.len());
    assert!(day > 120 && (15..70).contains(&night), "{day} {night}");
    let (_, blown) = seen("hour = 12\nwind = 3", "smoke")?;
    assert!(blown > still + 25.0, "{still} {blown}");
    let (fire, _) = seen("hour = 0", "fire")?;
    assert!(fire.iter().any(|pixel| pixel[0] == 255) && fire.len() > 8000, "{}", fire.len());
    Ok(())
}

#[test]
fn the_ground_hides_what_is_behind_it() -> Outcome {
    let behind_a_bank = |text: &str| {
        let world = grey_world(|_, z| if (3.0..7.0).contains(&z) { 6.0 } else { 0.0 }, text)?;
        picture(&mut studio(&world, Pose::new([256.0, 1.6, 270.0], 0.0, 0.0))?)
    };
    assert_eq!(difference(&behind_a_bank(&emitter("splash"))?, &behind_a_bank("")?), 0.0);
    Ok(())
}

#[test]
fn a_shower_darkens_the_sky_only_for_those_under_it() -> Outcome {
    let (_, mut fair) = scene("hour = 12")?;
    let (_, mut wet) = scene(&format!("hour = 12\n{}radius = 100", emitter("rain")))?;
    assert!(brightness(&picture(&mut wet)?) < brightness(&picture(&mut fair)?) && daylight(&mut wet).clouds == 1.0);
    for studio in [&mut fair, &mut wet] {
        studio.set_pose(Pose::new([400.0, 1.6, 262.0], 0.0, 0.0))?;
    }
    assert_eq!(difference(&picture(&mut wet)?, &picture(&mut fair)?), 0.0);
    Ok(())
}

#[test]
fn an_emitter_under_a_moving_node_leaves_its_particles_behind() -> Outcome {
    let (_, mut studio) = scene("wind = 0")?;
    let root = studio.scene.root();
    let cart = studio.scene.add(root, Node::group())?;
    let dust = studio.scene.add(cart, ParticleSystem::new(Effect::dust()))?;
    for step in 0..20 {
        studio.scene.node_mut(cart)?.transform.translation = Vector3::new(240.0 + f64::from(step), 0.0, 250.0);
        studio.advance_particles(0.05)?;
    }
    let trail = studio.scene.particles_mut(dust)?.bounds().unwrap();
    assert!(trail.min.x < 245.0 && trail.max.x > 258.0, "{trail:?}");
    assert!(studio.scene.particles_mut(cart).is_err());
    Ok(())
}
