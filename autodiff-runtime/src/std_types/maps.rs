//! `BTreeMap` and `HashMap`, whose gradients have the same keys.

use crate::protocol::{
    Differentiable, Keyed, Kind, Leaves, Project, Real, Segment, Slot, Visitor, leaf_count,
};
use alloc::{boxed::Box, collections::BTreeMap};
#[cfg(feature = "std")]
use {
    core::hash::{BuildHasher, Hash},
    std::collections::HashMap,
};

const OTHER_KEYS: &str = "`add_scaled` got the gradient of a map with other keys";

/// The values of a `BTreeMap`, which come in the order of their keys.
fn by_key<Key, T>(entries: impl Iterator<Item = (Key, T)>) -> impl Iterator<Item = T> {
    entries.map(|(_, value)| value)
}

/// The values of a `HashMap`, in an order that all maps with those keys share, in every run.
#[cfg(feature = "std")]
fn by_hash<Key: Hash, T>(entries: impl Iterator<Item = (Key, T)>) -> impl Iterator<Item = T> {
    /// Keeps all that it is given, so that only keys which hash alike with any hasher can tie.
    struct Bytes(std::vec::Vec<u8>);
    impl core::hash::Hasher for Bytes {
        fn write(&mut self, bytes: &[u8]) {
            self.0.extend_from_slice(bytes);
        }
        fn finish(&self) -> u64 {
            0
        }
    }

    let mut ordered = BTreeMap::new();
    for (key, value) in entries {
        let mut bytes = Bytes(std::vec::Vec::new());
        key.hash(&mut bytes);
        assert!(
            ordered.insert(bytes.0, value).is_none(),
            "the floats of a map have no order if two of its keys always hash alike: derive `Hash` for the keys"
        );
    }
    ordered.into_values()
}

macro_rules! map {
    ($Map:ident<Key: [$($bounds:tt)*] $(, $Hasher:ident)?>, $ordered:ident) => {
        impl<Key, T $(, $Hasher)?> Differentiable for $Map<Key, T $(, $Hasher)?>
        where
            Key: $($bounds)* + Clone + Send + Sync + 'static,
            T: Differentiable,
            $($Hasher: BuildHasher + Clone + Default,)?
        {
            type Gradient = $Map<Key, T::Gradient $(, $Hasher)?>;
            type Shadow<K: Kind> = Keyed<$Map<Key, T::Shadow<K>>, T::Shadow<K>>;

            fn zero_gradient(&self) -> Self::Gradient {
                self.iter().map(|(key, value)| (key.clone(), value.zero_gradient())).collect()
            }

            fn copy_by_parts(&self) -> Option<Box<Self>> {
                let copy = |(key, value): (&Key, &T)| Some((key.clone(), *value.copy_by_parts()?));
                self.iter().map(copy).collect::<Option<Self>>().map(Box::new)
            }

            fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
                assert!(self.len() == gradient.len(), "{OTHER_KEYS}");
                for (key, value) in self {
                    value.add_scaled(gradient.get(key).expect(OTHER_KEYS), scale);
                }
            }

            fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                for (key, gradient) in gradient {
                    T::write_lane::<K>(gradient, shadow.project(&Slot::of(Some(key))), lane);
                }
            }

            fn read_lane<K: Kind>(gradient: &mut Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                for (key, gradient) in gradient {
                    if let Some(shadow) = shadow.entries.get_mut(key) {
                        T::read_lane::<K>(gradient, shadow, lane);
                    }
                }
            }
        }

        impl<Key: $($bounds)*, T: Leaves $(, $Hasher)?> Leaves for $Map<Key, T $(, $Hasher)?> {
            fn visit_leaves(&self, visitor: &mut impl Visitor) {
                // A file cannot hold the keys, without which a table of integers means nothing.
                if self.values().all(|value| leaf_count(value) == 0) {
                    return visitor.opaque(core::any::type_name::<Self>());
                }
                for (index, value) in $ordered(self.iter()).enumerate() {
                    visitor.part(Segment::Index(index), value);
                }
            }

            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
                if self.values().all(|value| leaf_count(value) == 0) {
                    return self.visit_leaves(visitor);
                }
                for (index, value) in $ordered(self.iter_mut()).enumerate() {
                    visitor.part_mut(Segment::Index(index), value);
                }
            }
        }
    };
}
map!(BTreeMap<Key: [Ord]>, by_key);
#[cfg(feature = "std")]
map!(HashMap<Key: [Eq + Hash], Hasher>, by_hash);
