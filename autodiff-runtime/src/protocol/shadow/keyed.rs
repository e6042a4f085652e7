//! The shadow of a map.

use super::flow::inert_when_parts_are;
use super::{Flow, InertShadow, Locate, NoGradient, Project, Shadow, Tracked};
use crate::protocol::{Kind, Pair};
use alloc::{boxed::Box, collections::BTreeMap};
use core::borrow::Borrow;
#[cfg(feature = "std")]
use {
    core::hash::{BuildHasher, Hash},
    std::collections::HashMap,
};

/// Shadows by key, in the map `M`. That of a missing key is zero, and is stored when first touched.
#[derive(Clone)]
pub struct Keyed<M, S> {
    pub(crate) entries: M,
    /// For a key that the value does not have.
    spare: Option<Box<S>>,
}

/// The locator of an entry, if there is one.
#[derive(Clone)]
pub struct Slot<Key>(pub(crate) Option<Key>);

impl<Key: Clone> Slot<Key> {
    #[inline]
    pub fn of(key: Option<&Key>) -> Self {
        Self(key.cloned())
    }
}

impl<Key: Clone + 'static, K: Kind> Locate<(), K> for Slot<Key> {
    type Locator = Self;

    #[inline]
    fn locate(&self, (): &()) -> Self {
        self.clone()
    }
}

impl<M, S> Tracked for Keyed<M, S> {}
inert_when_parts_are!([M, S: InertShadow] Keyed<M, S>);

macro_rules! keyed {
    ($Map:ident<Key: [$($bounds:tt)*] $(, $Hasher:ident)?>) => {
        impl<Key: $($bounds)* + Clone + Send + Sync + 'static, S: Shadow> Shadow for Keyed<$Map<Key, S>, S> {
            const INERT: bool = S::INERT;

            #[inline]
            fn zero() -> Self {
                Self { entries: $Map::new(), spare: None }
            }

            fn accumulate(&mut self, mut other: Self) {
                // Keeping the larger one makes adding into zero a move.
                if self.entries.len() < other.entries.len() {
                    core::mem::swap(self, &mut other);
                }
                for (key, shadow) in other.entries {
                    self.entries.entry(key).or_insert_with(S::zero).accumulate(shadow);
                }
            }

            fn scale(&mut self, by: Pair<f64>) {
                self.entries.values_mut().for_each(|shadow| shadow.scale(by));
            }
        }

        impl<Key: $($bounds)* + Clone, S: Shadow> Project<&Slot<Key>> for Keyed<$Map<Key, S>, S> {
            type Out = S;

            #[inline]
            fn project(&mut self, slot: &Slot<Key>) -> &mut S {
                match &slot.0 {
                    Some(key) => self.entries.entry(key.clone()).or_insert_with(S::zero),
                    None => self.spare.insert(Box::new(S::zero())),
                }
            }
        }

        impl<Key, Query, T, K: Kind $(, $Hasher: BuildHasher)?> Locate<&Query, K> for $Map<Key, T $(, $Hasher)?>
        where
            Key: $($bounds)* + Borrow<Query> + Clone + 'static,
            Query: $($bounds)* + ?Sized,
        {
            type Locator = Slot<Key>;

            #[inline]
            fn locate(&self, query: &&Query) -> Slot<Key> {
                Slot::of(self.get_key_value(*query).map(|(key, _)| key))
            }
        }
    };
}
keyed!(BTreeMap<Key: [Ord]>);
#[cfg(feature = "std")]
keyed!(HashMap<Key: [Eq + Hash], Hasher>);
