//! A map whose keys are `&'static str` takes a shorter `&&str` only by shortening its keys too,
//! which a slot cannot keep. A `&str` finds the same entry.

use crate::protocol::Probe;

pub trait IsDoubleReference {
    #[inline(always)]
    fn as_query<'a, Q: ?Sized>(&self, query: &&'a Q) -> &'a Q {
        query
    }
}

pub trait IsSingleReference {
    #[inline(always)]
    fn as_query<Q>(&self, query: Q) -> Q {
        query
    }
}

impl<Q: ?Sized> IsDoubleReference for Probe<&&Q> {}
impl<T> IsSingleReference for &Probe<T> {}
