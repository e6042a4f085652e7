//! Methods that call a closure for each element.

use crate::std_types::methods::each::{Overwritten, names::*};
use alloc::vec;
use ndarray::{Array, ArrayBase, ArrayRef, DataMut, Dimension};

/// `array.map(each)`, with the position of each element. They are visited in the order of memory.
fn map_positions<'a, A, B, D: Dimension>(
    array: &'a ArrayRef<A, D>,
    mut each: impl FnMut(usize, &'a A) -> B,
) -> Array<B, D> {
    use crate::std_types::methods::maps::counting;

    if array.is_standard_layout() {
        return array.map(counting(each));
    }
    let mut positions = vec![0; array.len()];
    for (position, &turn) in array.map(counting(|turn, _| turn)).iter().enumerate() {
        positions[turn] = position;
    }
    array.map(counting(|turn, element| each(positions[turn], element)))
}

mapping_siblings! {
    trait Maps[A: Clone, D: Dimension][A, D] for ArrayRef<A, D>;

    fn map['a, B,](self: &'a Self as Value, each: Fn(&'a A) -> B) -> Array<B, D> where [A: 'a] { map_positions(self, &mut each) }
    fn mapv[B,](self: &Self as Value, each: Fn(A) -> B) -> Array<B, D> {
        map_positions(self, |position, element| each(position, element.clone()))
    }
    fn mapv_inplace[](self: &mut Self as Overwritten, each: Fn(A) -> A) -> () {
        let mapped = map_positions(self, |position, element| each(position, element.clone()));
        self.assign(&mapped);
    }
}

mapping_siblings! {
    trait OwnedMaps[A: Clone, S: DataMut<Elem = A>, D: Dimension][A, S, D] for ArrayBase<S, D, A>;

    fn mapv_into[](self: Self as Value, each: Fn(A) -> A) -> ArrayBase<S, D, A> {
        let (mapped, mut array) = (map_positions(&self, |position, element| each(position, element.clone())), self);
        array.assign(&mapped);
        array
    }
}
