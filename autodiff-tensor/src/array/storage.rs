//! The array behind a tensor, and its reuse.
//!
//! A training step makes the same tensors as the step before. A thread therefore keeps those that it
//! drops: a small one then costs no allocation, and a large one no page faults.

use crate::Tensor;
use autodiff_runtime::Real;
use ndarray::{ArcArray, IxDyn};
use std::{any::Any, cell::RefCell};
use std::{collections::BTreeMap, sync::Arc};

/// What a thread may always keep for each float type. Beyond its limit, everything is let go.
const BYTE_LIMIT: usize = 1 << 28;
/// What a spare takes besides its elements, roughly.
const OVERHEAD: usize = 256;

#[derive(Clone)]
pub struct Storage<F> {
    array: ArcArray<F, IxDyn>,
    /// Set if the array spans a buffer that came from the spares. A pointer, since `Drop` cannot ask for `Real`.
    give_back: Option<fn(&Arc<Self>)>,
    is_known_zero: bool,
}

impl<F> Tensor<F> {
    #[inline]
    pub(crate) fn array(&self) -> &ArcArray<F, IxDyn> {
        &self.0.array
    }

    pub(crate) fn from_array(array: ArcArray<F, IxDyn>) -> Self {
        Self(Arc::new(Storage {
            array,
            give_back: None,
            is_known_zero: false,
        }))
    }
}

impl<F: Real> Tensor<F> {
    /// A row-major tensor whose elements are left over from another, until `write` replaces them all.
    #[inline]
    pub(crate) fn written(shape: &[usize], write: impl FnOnce(&mut [F])) -> Self {
        let mut tensor = Self::spare(shape);
        write(tensor.array_mut().as_slice_mut().expect("it is row-major"));
        tensor
    }

    fn spare(shape: &[usize]) -> Self {
        let spare = with_spares(|spares| spares.take(shape)).flatten();
        let mut tensor = Self(spare.unwrap_or_else(|| {
            Arc::new(Storage {
                give_back: Some(give_back),
                ..zeroed(shape)
            })
        }));
        if !is_same_shape(tensor.shape(), shape) {
            let array = tensor.array_mut();
            *array = (array.clone().into_shape_with_order(shape)).expect("it is row-major");
        }
        tensor
    }

    /// Zeros that cost nothing until they are written to.
    pub(crate) fn shared_zeros(shape: &[usize]) -> Self {
        let shared = with_spares(|spares| spares.zeros(shape));
        Self(shared.unwrap_or_else(|| Arc::new(zeroed(shape))))
    }

    pub(crate) fn is_known_zero(&self) -> bool {
        self.0.is_known_zero
    }

    /// For changing elements. The array copies them first if they are shared.
    #[inline]
    pub(crate) fn array_mut(&mut self) -> &mut ArcArray<F, IxDyn> {
        let storage = Arc::make_mut(&mut self.0);
        storage.is_known_zero = false;
        &mut storage.array
    }

    /// The view that `change` makes with ndarray's methods.
    #[inline]
    pub(crate) fn viewed(&self, change: impl FnOnce(&mut ArcArray<F, IxDyn>)) -> Self {
        let mut storage = Storage::clone(&self.0);
        change(&mut storage.array);
        if storage.array.len() != self.numel() {
            storage.give_back = None;
        }
        Self(Arc::new(storage))
    }
}

impl<F> Drop for Tensor<F> {
    #[inline]
    fn drop(&mut self) {
        if Arc::strong_count(&self.0) == 1
            && let Some(give_back) = self.0.give_back
        {
            give_back(&self.0);
        }
    }
}

/// Unlike `==`, it makes no call to `memcmp`.
#[inline]
pub fn is_same_shape(a: &[usize], b: &[usize]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

#[inline]
fn count(shape: &[usize]) -> usize {
    let product = |count: usize, &size| count.saturating_mul(size);
    shape.iter().fold(1, product)
}

fn zeroed<F: Real>(shape: &[usize]) -> Storage<F> {
    let array = ArcArray::from_shape_vec(shape, vec![F::zero(); count(shape)]);
    Storage {
        array: array.unwrap_or_else(|_| panic!("the shape {shape:?} is too large")),
        give_back: None,
        is_known_zero: true,
    }
}

fn give_back<F: Real>(storage: &Arc<Storage<F>>) {
    if storage.array.is_unique() && storage.array.is_standard_layout() {
        with_spares(|spares| spares.put(storage));
    }
}

#[derive(Default)]
struct Spares<F> {
    /// By [`label`].
    shelves: BTreeMap<u64, Shelf<F>>,
    bytes: usize,
    swing: Swing,
}

/// The most bytes that a thread has dropped and then asked for again: the size of a training step.
/// Neither what it drops once nor what it trades with other threads adds to that.
#[derive(Default)]
struct Swing {
    /// How far its use is below the highest so far.
    fall: usize,
    deepest_fall: usize,
    widest: usize,
}

impl Swing {
    #[inline]
    fn dropped(&mut self, bytes: usize) {
        self.fall = self.fall.saturating_add(bytes);
        self.deepest_fall = self.deepest_fall.max(self.fall);
    }

    #[inline]
    fn asked(&mut self, bytes: usize) {
        self.fall = self.fall.saturating_sub(bytes);
        self.widest = self.widest.max(self.deepest_fall - self.fall);
    }

    /// Spares serve only their own size, so a step needs more of them than it holds at once.
    #[inline]
    fn limit(&self) -> usize {
        BYTE_LIMIT.max(self.widest.saturating_mul(2))
    }
}

/// The arrays on a shelf are equally long. Small ones also tend to have one shape, since changing
/// that takes longer than filling them.
#[inline]
fn label(shape: &[usize], len: usize) -> u64 {
    let variety = match shape {
        [first, ..] if len <= 64 => first.wrapping_add(64 * shape.len()) % 256,
        _ => 0,
    };
    (len as u64).saturating_mul(256) | variety as u64
}

#[derive(Default)]
struct Shelf<F> {
    unused: Vec<Arc<Storage<F>>>,
    /// One for each shape.
    zeros: Vec<Arc<Storage<F>>>,
}

impl<F: Real> Spares<F> {
    fn weight(len: usize) -> usize {
        len.saturating_mul(size_of::<F>()).saturating_add(OVERHEAD)
    }

    /// A spare with as many elements as `shape`, which it has too if a recent one does.
    fn take(&mut self, shape: &[usize]) -> Option<Arc<Storage<F>>> {
        let len = count(shape);
        self.swing.asked(Self::weight(len));
        let unused = &mut self.shelves.get_mut(&label(shape, len))?.unused;
        let last = unused.len().checked_sub(1)?;
        let mut recent = (last.saturating_sub(7)..=last).rev();
        let alike = recent.find(|&index| is_same_shape(unused[index].array.shape(), shape));
        let spare = unused.swap_remove(alike.unwrap_or(last));
        self.bytes -= Self::weight(len);
        Some(spare)
    }

    fn put(&mut self, spare: &Arc<Storage<F>>) {
        let len = count(spare.array.shape());
        self.swing.dropped(Self::weight(len));
        if let Some(shelf) = self.make_room(spare.array.shape(), len) {
            shelf.unused.push(spare.clone());
        }
    }

    fn zeros(&mut self, shape: &[usize]) -> Arc<Storage<F>> {
        let len = count(shape);
        let mut known = self
            .shelves
            .get(&label(shape, len))
            .into_iter()
            .flat_map(|shelf| &shelf.zeros);
        if let Some(zeros) = known.find(|zeros| is_same_shape(zeros.array.shape(), shape)) {
            return zeros.clone();
        }
        let zeros = Arc::new(zeroed(shape));
        if let Some(shelf) = self.make_room(shape, len) {
            shelf.zeros.push(zeros.clone());
        }
        zeros
    }

    /// Counts one more array of `len` elements, unless it is too large to keep.
    fn make_room(&mut self, shape: &[usize], len: usize) -> Option<&mut Shelf<F>> {
        let weight = Self::weight(len);
        if self.bytes > self.swing.limit().checked_sub(weight)? {
            self.shelves.clear();
            self.bytes = 0;
        }
        self.bytes += weight;
        Some(self.shelves.entry(label(shape, len)).or_default())
    }
}

/// Lets go of what this thread keeps.
pub fn release_spares() {
    with_spares::<f32, _>(std::mem::take);
    with_spares::<f64, _>(std::mem::take);
}

/// `None` while the thread shuts down.
#[inline]
fn with_spares<F: Real, R>(action: impl FnOnce(&mut Spares<F>) -> R) -> Option<R> {
    std::thread_local! {
        static SPARES: RefCell<(Spares<f32>, Spares<f64>)> = RefCell::default();
    }
    let of_type = |(single, double): &mut (Spares<f32>, Spares<f64>)| {
        let (single, double): (&mut dyn Any, &mut dyn Any) = (single, double);
        single.downcast_mut().or(double.downcast_mut()).map(action)
    };
    SPARES.try_with(|all| of_type(&mut all.borrow_mut())).ok()?
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Half the fixed limit. Pages that are never touched cost nothing.
    fn large() -> Tensor {
        Tensor::written(&[BYTE_LIMIT / 8], |_| {})
    }

    fn kept() -> usize {
        with_spares::<f32, _>(|spares| spares.bytes).unwrap()
    }

    #[test]
    fn a_step_beyond_the_fixed_limit_is_kept_once_it_repeats() {
        drop([large(), large(), large()]);
        assert!(kept() <= BYTE_LIMIT);
        drop([large(), large(), large()]);
        assert!(kept() > 3 * BYTE_LIMIT / 2);
        release_spares();
        assert_eq!(kept(), 0);
    }

    #[test]
    fn tensors_from_another_thread_do_not_pile_up() {
        for _ in 0..8 {
            drop(std::thread::spawn(large).join());
            drop(Tensor::<f32>::written(&[1000], |_| {}));
            assert!(kept() <= BYTE_LIMIT);
        }
    }
}
