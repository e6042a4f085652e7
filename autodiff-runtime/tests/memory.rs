//! The unsafe containers: contents, alignment, reuse, and that everything is dropped exactly once.

use autodiff_runtime::{Buffer, Call, Kept, Lens, Pullback, Seq, Value, at, nothing, port};
use std::rc::Rc;

#[test]
fn a_buffer_keeps_its_items_as_it_grows() {
    let (mut buffer, mut expected) = (Buffer::new(), Vec::new());
    for i in 0..300_u16 {
        buffer.push([i; 3])[1] = 7;
        expected.push([i, 7, i]);
    }
    buffer.extend_from_slice(&expected);
    expected.extend_from_within(..);
    assert_eq!(buffer.pop(), expected.pop());
    assert_eq!(*buffer.clone(), *expected);
}

#[test]
fn a_buffer_drops_each_item_once() {
    let item = Rc::new(());
    let mut buffer = Buffer::new();
    buffer.extend_with(100, |_| item.clone());
    buffer.truncate(40);
    assert_eq!(Rc::strong_count(&item), 41);
    drop(buffer);
    assert_eq!(Rc::strong_count(&item), 1);
}

#[test]
fn a_buffer_counts_zero_sized_items() {
    let mut buffer = Buffer::new();
    buffer.extend_from_slice(&[(); 5]);
    buffer.push(());
    assert_eq!(buffer.len(), 6);
}

#[test]
fn a_buffer_respects_large_alignment() {
    #[repr(align(256))]
    struct Aligned(u8);
    let mut buffer = Buffer::new();
    buffer.extend_with(3, |i| Aligned(i as u8));
    assert!(buffer.as_ptr().is_aligned());
    assert_eq!(buffer[2].0, 2);
}

#[test]
#[cfg(feature = "std")]
fn memory_is_reused_across_types() {
    let mut first = Buffer::<f64>::new();
    first.reserve(1000);
    let address = first.as_ptr().addr();
    drop(first);
    let _would_take_the_block = Vec::<u8>::with_capacity(8192);
    let mut second = Buffer::<f32>::new();
    second.reserve(2000);
    assert_eq!(second.as_ptr().addr(), address);
}

#[test]
fn a_buffer_may_end_on_another_thread() {
    let mut buffer = Buffer::new();
    buffer.push(5);
    assert_eq!(std::thread::spawn(move || buffer[0]).join().unwrap(), 5);
}

#[test]
#[should_panic(expected = "capacity overflow")]
fn an_impossible_reservation_panics() {
    Buffer::<f64>::new().reserve(usize::MAX / 4);
}

#[test]
fn kept_arguments_come_back_only_as_their_own_type() {
    let items = [1.0, 2.0];
    let kept = [Kept::NONE, Kept::slice(Some(&items[..]))];
    let call: Call<'_> = Call::new(nothing(), &kept);
    assert_eq!(call.kept::<[f64]>(1), Some(&items[..]));
    assert_eq!(call.kept::<[f32]>(1), None);
    assert_eq!((call.kept::<[f64]>(0), call.kept::<[f64]>(2)), (None, None));
}

#[test]
fn an_erased_pullback_runs_and_drops_its_captures() {
    let factor = Rc::new(3.0);
    let captured = factor.clone();
    let ports: (Value<f64>,) = (port(&0.0),);
    let pullback =
        Pullback::new(ports, move |seed: f64, (d_x,), _| *d_x += seed * *captured).erased();
    let mut gradient = 1.0;
    pullback.pull(2.0, (&mut gradient,), Call::new(nothing(), &[]));
    drop(pullback);
    assert_eq!((gradient, Rc::strong_count(&factor)), (7.0, 1));
}

#[test]
fn lenses_of_any_size_clone_and_drop() {
    let index = Rc::new(2);
    let captured = index.clone();
    let small = Lens::<[f64], f64>::new(move |items| &mut items[*captured]).into_parameter(0, 3);
    let inner = small.clone();
    let large = Lens::<[f64], f64>::new(move |items| at(items, &inner)).into_parameter(0, 3);
    let mut shadow = Seq::<f64>::default();
    for lens in [large.clone(), small, large] {
        *at(&mut shadow, &lens) += 1.0;
        at(nothing(), &lens);
    }
    assert_eq!(shadow.stored(), [0.0, 0.0, 3.0]);
    assert_eq!(Rc::strong_count(&index), 1);
}

/// A queue of shadows, such as that of a `VecDeque`.
#[test]
fn both_ends_of_a_buffer_take_constant_time() {
    let (mut buffer, mut model) = (Buffer::new(), std::collections::VecDeque::new());
    let (mut moved, steps) = (0, if cfg!(miri) { 300 } else { 30_000 });
    for step in 0..steps {
        // The second item stays, so it moves only when all do.
        let (len, second) = (buffer.len(), buffer.get(1).map(std::ptr::from_ref));
        let now_at = match (step * 3 / steps, step % 3) {
            (0, 0 | 1) | (1, 0) => {
                buffer.push_front(Box::new(step));
                model.push_front(Box::new(step));
                2
            }
            (0, _) | (_, 1) => {
                buffer.push(Box::new(step));
                model.push_back(Box::new(step));
                1
            }
            _ => {
                assert_eq!(buffer.pop_front(), model.pop_front());
                0
            }
        };
        if second.is_some() && buffer.get(now_at).map(std::ptr::from_ref) != second {
            moved += len;
        }
    }
    assert!(buffer.iter().eq(&model));
    assert!(moved < 4 * steps, "{moved} items moved in {steps} steps");
}
