//! The lists of features in a `world.toml`, as one.

use upland_features::Feature;

use crate::Settings;

macro_rules! lists {
    ($($list:ident: $kind:ident,)*) => {
        impl Settings {
            /// Every feature that it lists, kind by kind in the order of [`Kind::ALL`](upland_features::Kind::ALL).
            /// A world gives them their ids in this order.
            pub fn features(&self) -> impl Iterator<Item = Feature> {
                std::iter::empty()$(.chain(self.$list.iter().cloned().map(Feature::$kind)))*
            }

            /// Lists these features in place of its own.
            pub fn set_features(&mut self, features: impl IntoIterator<Item = Feature>) {
                $(self.$list.clear();)*
                for feature in features {
                    match feature {
                        $(Feature::$kind(feature) => self.$list.push(feature),)*
                        _ => unreachable!("every kind of feature has a list"),
                    }
                }
            }
        }
    };
}

lists! {
    lakes: Lake,
    rivers: River,
    pads: Pad,
    roads: Road,
    areas: Zone,
    rows: Row,
    buildings: Building,
    props: Prop,
    lights: Lamp,
    markers: Marker,
    sounds: SoundSource,
    emitters: Emitter,
}
